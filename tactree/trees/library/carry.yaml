description: Pick a part of unknown weight and friction by touch, and carry it no harder than it needs.
cell: slippery_object
inputs:
  limit: {type: Force, default: 40 N, description: The hardest grip to use}
  least: {type: Force, default: 0.4 N, description: The lightest}
  speed: {type: Speed, default: 0.5 m/s, min: 0.05 m/s, max: 0.5 m/s}
  acceleration: {type: Acceleration, default: 3 m/s^2, min: 0.1 m/s^2, max: 3 m/s^2}
  crush: {default: 2.5, description: "The hardest grip to accept, over the least that holds"}
  feed_forward: true
  model: {type: Path, default: null, description: One from tactree learn slip}
do:
  - monitor:
      watch: [detect_overload, detect_crush: {most: $crush}, detect_disturbance]
      do:
        - pick_gently: {at: $frames.part, height: 0 mm, limit: $limit, least: $least, model: $model}
        - monitor:
            name: carrying
            watch:
              - stabilize_grip: {limit: $limit, least: $least, feed_forward: $feed_forward, model: $model}
              - detect_slide
            do:
              - for_each:
                  in:
                    stop:
                      - {parent: $frames.part, position: [0 mm, 0 mm, 200 mm], rpy: [180 deg, 0 deg, 0 deg]}
                      - {parent: $frames.delivery, position: [0 mm, 0 mm, -140 mm]}
                      - $frames.delivery
                  do:
                    - move_to: {pose: $stop, speed: $speed, acceleration: $acceleration}
              - wait: {for: 0.6 s}
              - wait_for_steady_load
