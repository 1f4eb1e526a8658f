description: Carry a bar across the table, and take it again at a better place if it slips.
cell: long_bar
inputs:
  grip: {type: Force, default: 40 N, min: 30 N, max: 70 N}
  friction: {default: 0.3, description: The least to expect between pads and bar}
do:
  - monitor:
      watch: [detect_overload]
      do:
        - pick: {at: $frames.start, height: 15 mm, force: $grip}
        - retry:
            attempts: 3
            do:
              - monitor:
                  watch:
                    - detect_slip: {friction: $friction}
                  do:
                    - place: {above: $frames.start, by: 400 mm}
                    - place: {above: $frames.end, by: 400 mm}
            recover:
              slipped: [regrasp]
        - place: {at: $frames.end}
        - open_gripper
        - retract: {by: 50 mm}
