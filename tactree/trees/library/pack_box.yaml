description: Find a box, and pack it corner first into a carton, by motions learned from demonstrations.
cell: box_in_box
inputs:
  model: {type: Path, default: pack_box.npz, description: One from tactree learn motion}
  attempts: 3
  speed: {default: 0.5 m/s, description: Of the playbacks. Cartons give; for rigid parts set null}
do:
  - monitor:
      watch: [detect_overload]
      do:
        - retry:
            attempts: $attempts
            do:
              - move_to: {pose: $frames.lookout}
              - locate: {size: [60 mm, 60 mm, 110 mm], near: $frames.box, as: box}
              - play_trajectory: {name: pick, model: $model, speed: $speed, phase: pick, at: $box, tolerance: 5 mm}
              - play_trajectory: {name: place, model: $model, speed: $speed, phase: place, at: $box, tolerance: 5 mm}
              - monitor:
                  watch:      # The softest wall gives 1 mm for each newton, and 5 mm is damage.
                    - force_below: {limit: 4.5 N, along: x}
                    - force_below: {limit: 4.5 N, along: y}
                  do:
                    - tare
                    - play_trajectory: {name: insert, model: $model, speed: $speed, phase: insert, force: 12 N, tolerance: 8 mm}
              - check_packed
            recover:
              blocked: [start_over]
              force_exceeded: [start_over]
              not_packed: [start_over]
              missed_grasp: [start_over]
              dropped: [start_over]
              not_holding: [start_over]
        - monitor:
            watch: [detect_knock]
            do:
              - play_trajectory: {name: retract, model: $model, speed: $speed, phase: retract, tolerance: 8 mm}
subtrees:
  check_packed:
    description: Feel a wall on either side of the box, and then the floor just under it.
    do:
      - try:
          do:
            - guarded_move: {direction: [1, 1, 0], travel: 10 mm, speed: 10 mm/s, force: 3 N}
            - guarded_move: {direction: [-1, -1, 0], travel: 15 mm, speed: 10 mm/s, force: 3 N}
            - guarded_move: {direction: -z, travel: 15 mm, speed: 15 mm/s, force: 8 N}
          except:
            no_contact: [fail: {reason: not_packed}]
  start_over:
    description: Lift clear, and stand any box in the hand where it can be seen and gripped anew.
    do:
      - move_by: {offset: [0 mm, 0 mm, 100 mm], speed: 0.1 m/s}
      - if:
          test: holding
          then:
            - move_to: {pose: {parent: $frames.box, position: [0 mm, 0 mm, 200 mm], rpy: [180 deg, 0 deg, 0 deg]}}
            - move_to: {pose: {parent: $frames.box, position: [0 mm, 0 mm, 120 mm], rpy: [180 deg, 0 deg, 0 deg]}}
            - guarded_move: {direction: -z, travel: 50 mm}
      - open_gripper
      - retract: {by: 50 mm}
