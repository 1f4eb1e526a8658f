description: A panel with a push button and a key switch, neither quite where it should be.
inputs:
  position_error: 2 mm    # how far each may lie from its frame, per axis
  angle_error: 1.5 deg
backend: sim
devices:
  arm: {type: panda}
  gripper: {type: franka_hand}
  wrist: {type: force_torque}
limits: {force: 35 N, speed: 0.5 m/s}
frames:
  button: {position: [500 mm, -80 mm, 50 mm]}   # the top of its cap, z out
  key: {position: [500 mm, 80 mm, 60 mm]}       # the middle of its bow, z out
objects:
  button:
    mjcf: button.xml
    at: $frames.button
    vary: {x: $position_error, y: $position_error, z: $position_error,
           roll: $angle_error, pitch: $angle_error}
    slides:
      plunger:              # it snaps at 0.8 mm, and bottoms out 0.015 mm later
        load: {between: [2 N, 15 N]}
        curve: [[0 mm, 0], [0.8 mm, 1], [0.803 mm, 0.6]]
  lock:
    mjcf: lock.xml
    at: $frames.key
    vary: {x: $position_error, y: $position_error, z: $position_error,
           roll: $angle_error, pitch: $angle_error, yaw: $angle_error}
    hinges:
      barrel:
        max: {between: [60 deg, 110 deg]}
        friction: {between: [0.05 Nm, 0.25 Nm]}
goal:
  all:
    - mechanism: {joint: button/plunger, passed: 0.81 mm, ends_at: min, push: 30 N}
    - mechanism: {joint: lock/barrel, ends_at: max, side_load: 5 N}
    - clear: {of: lock, by: 10 mm}
  damage: 40 N
