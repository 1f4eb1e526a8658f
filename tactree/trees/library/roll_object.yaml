description: Lift an unknown ball or cylinder, and let a learned policy roll it between the fingers.
cell: roll_object
inputs:
  model: {type: Path, default: roll_object.onnx, description: One from tactree learn policy}
  angle: {default: 40 deg, description: What the model has learned. It is only checked.}
do:
  - monitor:
      watch: [detect_overload]
      do:
        - monitor:
            watch:
              - detect_disturbance: {jostle: 0.5 N}
            do:
              - close_fingers
              - monitor:
                  watch:
                    - hold_with_fingers
                  do:
                    - move_by: {name: take the weight, offset: [0 mm, 0 mm, 5 mm], speed: 6 mm/s}
              - feel_hold: {as: taken}
              - parallel:
                  - move_by: {name: lift, offset: [0 mm, 0 mm, 10 mm], speed: 25 mm/s}
                  - set_grip: {as: grip}
        - feel_hold: {as: lifted}
        - if:
            test: $taken.weight < 0.75 * $lifted.weight
            then:
              - fail: {reason: slipped, message: the pads slid up the part before it came along}
        - monitor:
            watch:
              - limit_grip: {grip: $grip, most: 3}
              - keep_in_step
            do:
              - run_policy: {name: roll, model: $model, duration: 2 s}
        # 1° is left for its error.
        - check_roll: {since: $lifted, by: $angle, within: 2 deg, as: rolled}
        - check_first_grip: {grip: $grip, most: 3}
returns: $rolled
