description: One finger above a plate that tilts about two axes, and starts askew.
inputs:
  tilt: {default: 8 deg, min: 0 deg, max: 10 deg, description: The most about each axis at the start}
backend: sim
devices:
  arm: {type: panda, start: [0 deg, 0 deg, 0 deg, -110 deg, 0 deg, 200 deg, 135 deg]}
  hand: {type: hand, fingers: 1}
  fingertips: {type: fingertips, taxels: 19}
frames:
  gimbal: {position: [668.6 mm, 0 mm, 655 mm]}     # 60 mm under the plate's top
objects:
  stand: {type: box, at: {position: [698 mm, 0 mm, 0 mm]}, size: [20 mm, 40 mm, 660 mm]}
  platform:
    mjcf: platform.xml
    at: $frames.gimbal
    vary: {x: 2 mm, y: 2 mm, z: 2 mm, roll: $tilt, pitch: $tilt}
    grip_friction: {between: [0.5, 1.0]}
    hinges:
      roll: {friction: {between: [0.001 N*m, 0.003 N*m]}}
      pitch: {friction: {between: [0.001 N*m, 0.003 N*m]}}
goal:
  near: {part: platform/top, to: $frames.gimbal, within: 5 mm, angle: 1 deg}
