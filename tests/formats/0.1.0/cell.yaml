# A taught frame, a weighed payload and a calibrated camera.
backend: fake
devices:
  arm: {type: panda}
  gripper: {type: franka_hand}
  wrist: {type: force_torque, payload: {mass: 0.812 kg, centre: [1 mm, -2 mm, 35 mm]}}
  left: {type: camera, mount: {position: [56 mm, 1 mm, -31 mm], rpy: [34.38 deg, 0.57 deg, 89.95 deg]}}
frames:
  tray: {position: [400 mm, 0 mm, 0 mm], rpy: [0 deg, 0 deg, 30 deg]}
  pocket: {parent: $frames.tray, position: [53.3 mm, -7.68 mm, 10 mm], rpy: [0 deg, 0 deg, 10.11 deg]}
