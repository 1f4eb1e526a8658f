"""The servo's tuning, for a Franka arm."""

STIFFNESS = (5000.0, 5000.0, 5000.0, 60.0, 60.0, 60.0)
"""N/m and N·m/rad. The default, and the most that the servo gives."""
INERTIA = (8.0, 8.0, 8.0, 0.1, 0.1, 0.1)
"""kg and kg·m². What the tool typically seems to weigh, from which the damping follows."""
JOINT_STIFFNESS = (1200.0, 1200.0, 1200.0, 1200.0, 300.0, 200.0, 80.0)
"""N·m/rad. The default, and the most that the servo gives."""
JOINT_INERTIA = (1.2, 1.5, 1.2, 1.0, 0.12, 0.12, 0.08)
"""kg·m². Likewise for each joint."""
DAMPING_RATIO = 0.7

POSTURE_STIFFNESS = 40.0
"""N·m/rad in the null space: firm against joint friction, soft to a person's hand."""
POSTURE_DAMPING = 8.0
"""N·m·s/rad"""

FORCE_RATE = 14.0
"""1/s. How fast a force error dies away against a rigid surface; twice this would ring."""
TORQUE_RATE = 30.0
"""1/s. The same for torques, where the wrist's small inertia allows more."""
GIVING_WAY = 0.5
"""The share of a cell's limit on force or torque from which the servo holds a motion back."""
SEEK_SPEED = 0.05
"""m/s. The fastest that a force axis moves while it has nothing to push against."""
SEEK_TURN_SPEED = 0.5
"""rad/s. The same for a torque axis."""

ACCELERATION = 4.0
"""m/s². The most that the reference accelerates, and about what the torque rate can follow."""
TURN_ACCELERATION = 15.0
"""rad/s²"""
JOINT_ACCELERATION = 10.0
"""rad/s²"""
