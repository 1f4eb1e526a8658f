description: A tray of twelve connectors, a board with a socket for each, and a bin for rejects.
inputs:
  filled: 85 %      # the chance that a pocket has a part
  oversize: 12 %    # the chance that a part is too large
devices:
  arm: {type: panda}
  gripper: {type: franka_hand}
  wrist: {type: force_torque}
limits: {force: 70 N, speed: 0.5 m/s}
frames:
  tray: {position: [440 mm, -190 mm, 20 mm]}    # the floor of the first pocket
  board: {position: [440 mm, 10 mm, 30 mm]}     # the mouth of the first socket
  bin: {position: [640 mm, -130 mm, 5 mm]}      # the middle of its floor
  pockets: {parent: $frames.tray, grid: {count: [3, 4], pitch: [35 mm, 45 mm]}}
  sockets: {parent: $frames.board, grid: {count: [3, 4], pitch: [35 mm, 45 mm]}}
  drops:                                        # rejects stand apart, so that touch can count them
    parent: $frames.bin
    position: [-45 mm, -40 mm, 0 mm]
    grid: {count: [4, 3], pitch: [30 mm, 40 mm]}
objects:
  # The tray's height and a part's x decide where the part ends up along the pads.
  tray: {mjcf: tray.xml, at: $frames.tray, vary: {z: 2 mm}}
  bin: {mjcf: bin.xml, at: $frames.bin}
  connectors:
    type: peg
    at_each: $frames.pockets
    "on": tray
    size: 12 mm
    length: 32 mm
    mass: 8 g
    vary: {x: 2 mm, y: 1 mm, yaw: 3 deg}
    chance: $filled
    oversize: {chance: $oversize, by: {between: [0.4 mm, 1 mm]}}
  sockets:
    type: hole
    at_each: $frames.sockets
    size: 12 mm
    clearance: 0.1 mm
    depth: 10 mm
    wall: 10 mm
    press_fit: {force: 45 N, travel: 3 mm}
    vary: {x: 1 mm, y: 1 mm, z: 2 mm, yaw: 1.5 deg}
goal:
  all:
    - each:
        of: connectors
        that: good
        goal: {inside: {part: connectors, of: sockets, depth: 9.8 mm}, released: connectors}
        counted_in: seated
    - each:
        of: connectors
        that: oversize
        goal: {near: {part: connectors, to: $frames.bin, within: 75 mm}, released: connectors}
        counted_in: binned
    - each: {of: connectors, that: absent, counted_in: empty}
  gentle: 25 N
  damage: 65 N
