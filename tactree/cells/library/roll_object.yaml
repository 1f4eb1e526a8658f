description: Three fingers, open round a ball or a cylinder that they are to roll in the air.
inputs:
  width: {type: "Between[Length]", default: {between: [30 mm, 54 mm]}}
  mass: {type: "Between[Mass]", default: {between: [0.15 kg, 0.5 kg]}}
  friction: {type: "Between[float]", default: {between: [0.3, 1.0]}}     # against the pads
  gain: {type: "Between[float]", default: {between: [0, 1]}}   # of mass, as a share, during the roll
backend: sim
devices:
  arm: {type: panda, start: [0 deg, 18.896 deg, 0 deg, -145.688 deg, 0 deg, 164.584 deg, 45 deg]}
  hand: {type: hand, fingers: 3, opening: 62 mm}
  fingertips: {type: fingertips}
frames:
  part: {position: [450 mm, 0 mm, 0 mm]}
objects:
  part:
    type: solid
    at: $frames.part
    middle: 60 mm
    shape: round
    width: $width
    mass: $mass
    grip_friction: $friction
    vary: {x: 2 mm, y: 2 mm, z: 2 mm}
faults:
  - heavier: part
    share: $gain
    over: {between: [0.5 s, 1 s]}
    lifted: part
    at: {between: [1 s, 1.5 s]}
goal:
  rolled: {part: part, by: 40 deg, about: +z, within: 3 deg}
  secure: {part: part, slip: 3 mm, crush: 3}
