description: Lift an unknown object with fingers that each act alone, and keep it in the air.
cell: hand
inputs:
  duration: {default: 1 s, description: How long to stand still with it once it is lifted}
  crush: {default: 2.5, description: "The hardest grip to accept, over the least that holds"}
  model: {type: Path, default: null, description: One from tactree learn slip}
do:
  - monitor:
      watch: [detect_overload, detect_crush: {most: $crush}, detect_disturbance]
      do:
        - monitor:
            watch:
              - detect_disturbance: {jostle: 0.5 N}   # So light a touch slides under little.
            do: [close_fingers]
        - monitor:
            watch:
              - hold_with_fingers: {model: $model}
            do:
              # Slowly at first: the pads slide up a slippery part until their grip has grown.
              - move_by: {name: feel the friction, offset: [0 mm, 0 mm, 1.5 mm], speed: 2.5 mm/s}
              - move_by: {name: take the weight, offset: [0 mm, 0 mm, 4 mm], speed: 6 mm/s}
              - monitor:
                  watch: [detect_slide]
                  do:
                    - move_by: {name: lift, offset: [0 mm, 0 mm, 20 mm], speed: 25 mm/s}
                    - wait: {for: $duration}
                    - wait_for_steady_load
