description: Touch a surface where that tells most, until its shape is known.
cell: unknown_surface
time_limit: 30 min      # for 150 touches in the deepest box
inputs:
  correlation: {default: 0.99, description: With the true heights; where to stop}
  accuracy: {type: Length, default: null, description: Stop at this error instead}
  gap: {type: Length, default: null, description: The narrowest feature that must be found}
  touches: {type: int, default: null, description: Make just this many instead}
  most: {default: 150, description: Fail after this many touches}
  tip_radius: {default: 4 mm, description: Of the probe's ball; 0 mm for any other tip}
  wipe: {default: false, description: Afterwards wipe across the middle}
do:
  - monitor:
      watch: [detect_overload]
      do:
        - probe_surface:
            corner: $frames.surface_low
            opposite: $frames.surface_high
            correlation: $correlation
            accuracy: $accuracy
            gap: $gap
            touches: $touches
            most: $most
            tip_radius: $tip_radius
            as: map
        - if:
            test: $wipe
            then:
              - follow_surface: {surface: $map, force: 5 N, as: wiped}
