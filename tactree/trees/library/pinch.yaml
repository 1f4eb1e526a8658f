description: Pin an object to a wall with one finger, draw the arm back, and let touch save it.
cell: pinch
inputs:
  speed: {default: 30 mm/s, description: How fast the arm retreats}
  heaviest: {default: 5 N, description: "The most to trust the finger with. The wall bears some more."}
  model: {type: Path, default: null, description: One from tactree learn slip}
do:
  - monitor:
      watch: [detect_overload]
      do:
        - close_fingers: {force: 14 N}
        # A box that hangs already has lost its prop under a light touch, and may have slid.
        - invert:
            - bears_weight: {least: 0.45 N}
        - monitor:
            watch:
              - detect_disturbance
              - detect_slide: {most: 0.7 mm, growing: false}   # The wall hides some of a slide.
            do:
              - monitor:
                  watch:
                    - hold_with_fingers: {model: $model, follow_load: false}
                  do:
                    - wait: {for: 0.2 s, name: let go}
                    - move_by: {name: retreat, offset: [0 mm, 30 mm, 0 mm], speed: $speed}
                    - wait: {for: 0.2 s}
              # The arm gives way a little as the run ends, and no finger will answer that.
              - tighten_fingers: {by: 1.6}
              - wait_for_steady_load: {as: load}   # The box may have fallen before the pad bore it.
        - if:
            test: $load > $heaviest
            then:
              - fail: {reason: slipped, message: so heavy a box slides whenever the arm gives way}
