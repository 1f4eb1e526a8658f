description: A feeder, a machine with a tight chuck, and a fixture that stands between them.
inputs:
  feeds: 0.85             # the share of cycles after which the feeder brings a new blank
backend: sim
devices:
  arm:
    type: panda
    carries:
      blank: {at: {position: [0 mm, 0 mm, -15 mm]}, size: [20 mm, 20 mm, 50 mm], held: true}
  gripper: {type: franka_hand}
  wrist: {type: force_torque}
  plc:
    type: signals
    inputs:
      ready: {address: 0}
      running: {address: 1}
      loaded:
        address: 2
        senses: {part: blank, at: {parent: $frames.chuck, position: [0 mm, 0 mm, -15 mm]}}
    outputs:
      start: {address: 0, safe: false}
      help: {address: 1, safe: false}   # the lamp that calls the operator
    script:
      - {when: {running: false}, after: {between: [0.5 s, 3 s]}, set: {ready: true}}
      # This machine has no interlock: it starts whenever it is told to, and the judge watches.
      - {when: {start: true}, after: 50 ms, set: {running: true, ready: false}}
      - {when: {running: true}, after: 2 s, set: {running: false}, remove: blank}
      - {when: {running: true}, after: 2.2 s, chance: $feeds, put: blank}
      - {when: {help: true}, after: 1 s, put: blank}    # the operator clears the feeder
limits: {force: 35 N, speed: 0.5 m/s}
frames:
  feeder: {position: [450 mm, -250 mm, 20 mm]}
  fixture: {position: [480 mm, 0 mm, 0 mm]}
  machine: {position: [450 mm, 250 mm, 0 mm]}
  chuck: {parent: $frames.machine, position: [0 mm, 0 mm, 30 mm]}
  # Poses of the tool: where it waits, where it enters the machine, and just over the chuck.
  park: {position: [450 mm, -200 mm, 260 mm], rpy: [180 deg, 0 deg, 0 deg]}
  door: {parent: $frames.machine, position: [0 mm, -30 mm, 260 mm], rpy: [180 deg, 0 deg, 0 deg]}
  inside: {parent: $frames.chuck, position: [0 mm, 0 mm, 60 mm], rpy: [180 deg, 0 deg, 0 deg]}
keep_out:
  fixture: {at: $frames.fixture, size: [200 mm, 40 mm, 160 mm], margin: 10 mm}
  back_wall:
    at: {parent: $frames.machine, position: [130 mm, 40 mm, 0 mm]}
    size: [20 mm, 280 mm, 180 mm]
  side_wall:
    at: {parent: $frames.machine, position: [20 mm, 190 mm, 0 mm]}
    size: [240 mm, 20 mm, 180 mm]
objects:
  fixture: {type: box, at: $frames.fixture, size: [200 mm, 40 mm, 160 mm], vary: {x: 2 mm, y: 2 mm}}
  machine: {mjcf: machine.xml, at: $frames.machine}
  chuck:
    type: hole
    at: $frames.chuck
    clearance: 0.1 mm
    vary: {x: 1 mm, y: 1 mm, z: 2 mm, yaw: 1.5 deg}
  # The feeder's height and the blank's x decide where the blank ends up along the pads.
  feeder:
    type: box
    at: {parent: $frames.feeder, position: [0 mm, 0 mm, -25 mm]}
    size: [60 mm, 60 mm, 25 mm]
    vary: {z: 2 mm}
  blank: {type: peg, at: $frames.feeder, "on": feeder, vary: {x: 2 mm}}
operator:
  answers: [continue, continue, continue]
  delay: 2 s
  stop: {when: let go, starts: 3}       # in the middle of the third part
goal:
  all:
    - whenever:
        signal: plc/running
        times: 3
        holds:
          all:
            - inside: {part: blank, of: chuck, depth: 10 mm}
            - clear: {of: chuck, by: 250 mm}
    - untouched: fixture
    - untouched: machine
  damage: 40 N
