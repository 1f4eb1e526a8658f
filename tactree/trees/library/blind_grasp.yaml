description: Grasp an unknown object, judge the grasp by touch, regrasp until it is good, then lift.
cell: unknown_object
inputs:
  grip: {type: Force, default: 20 N, description: The one that the model has learned}
  risk: {default: 0.2, min: 0, max: 1, description: A grasp must be judged less risky than this}
  judge: {default: true, description: "If false, the first grasp is lifted whatever it feels like"}
  model: {type: Path, default: null, description: One from tactree learn grasp}
do:
  - monitor:
      watch: [detect_overload]
      do:
        - try:
            do:
              - take_hold: {at: $frames.part, force: $grip}
            except:
              missed_grasp: [succeed]       # the judge rejects an empty hand too
        - if:
            test: $judge
            then:
              - retry:
                  attempts: 6
                  do:
                    - grasp_stable: {risk: $risk, model: $model}
                  recover:
                    unstable_grasp:
                      - try:
                          do: [shift_grasp: {force: $grip}]
                          except:
                            missed_grasp: [succeed]
        - holding
        # A slip does not halt the lift: stopping over a pointed part wedges it into the table.
        - retract: {by: 100 mm, force: 35 N}
        - monitor:
            watch:
              - holding: {name: still_holding}
              - detect_disturbance
            do:
              - wait: {for: 0.5 s}
