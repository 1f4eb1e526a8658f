description: An object of unknown shape, size, weight and friction, only roughly where it should be.
inputs:
  mass: {type: "Between[Mass]", default: {between: [0.1 kg, 0.4 kg]}}
  friction: {type: "Between[float]", default: {between: [0.4, 0.8]}}     # against the pads
backend: sim
devices:
  arm: {type: panda}
  gripper: {type: force_gripper}
  wrist: {type: force_torque}
  fingertips: {type: fingertips}
limits: {force: 35 N, speed: 0.5 m/s}
frames:
  part: {position: [450 mm, 0 mm, 0 mm]}
  lifted: {parent: $frames.part, position: [0 mm, 0 mm, 100 mm]}
objects:
  part:
    type: lump
    at: $frames.part
    length: {between: [45 mm, 75 mm]}
    width: {between: [40 mm, 62 mm]}
    height: {between: [36 mm, 58 mm]}
    waist: {between: [0.25, 0.5]}
    profile: {between: [0.5, 1.6]}
    outline: {between: [0.3, 1.2]}
    mass: $mass
    grip_friction: $friction
    vary: {x: 10 mm, y: 3 mm, yaw: 15 deg}
goal:
  near: {part: part, to: $frames.lifted, within: 50 mm}
