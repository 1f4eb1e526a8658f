description: A probe over a rigid plate, which lies higher or lower and at another tilt in each trial.
inputs:
  height: {default: 4 mm, description: How far the plate may be off either way}
  tilt: {default: 3 deg, description: The same about x and about y}
  stroked: true       # with false, the probe hops as it slides
backend: sim
devices:
  arm:
    type: panda
    start: [-7 deg, 14 deg, 0 deg, -137 deg, 0 deg, 151 deg, 38 deg]
  wrist: {type: force_torque}
limits: {force: 35 N, speed: 0.5 m/s}
frames:
  plate: {position: [500 mm, 0 mm, 150 mm]}      # the middle of its top, z up
objects:
  plate:
    type: box
    at: {parent: $frames.plate, position: [0 mm, 0 mm, -10 mm]}
    size: [100 mm, 200 mm, 10 mm]
    stroked: $stroked
    vary: {z: $height, roll: $tilt, pitch: $tilt}
goal:
  pressed:
    part: plate
    start: {parent: $frames.plate, position: [0 mm, -55 mm, 0 mm]}
    end: {parent: $frames.plate, position: [0 mm, 55 mm, 0 mm]}
    forces: [7 N, 11 N, 7 N]
    within: 1.5 N
