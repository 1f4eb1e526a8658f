"""`pick` on the fake robot: only an undisturbed hand shows that nothing is there."""

import pytest

from tactree import Failure, Pose
from tactree.hal.fake.robot import FakeRobot
from tactree.skills.execution import perform
from tactree.skills.grasping import pick


@pytest.mark.parametrize(("knock", "reason"), [(0.0, "missed_grasp"), (10.0, "blocked")])
def test_a_knock_as_the_fingers_close_is_no_missed_grasp(knock, reason):
    robot = FakeRobot()
    robot.add_force(lambda pose: (knock * (robot.gripper.target.action == "grasp"), 0, 0))
    with pytest.raises(Failure, match=reason):
        perform(robot, pick, at=Pose([0.5, -0.1, 0.02]))
