description: Feel what a sample is made of, and push it along its rail to that material's mark.
cell: materials
inputs:
  model: {type: Path, default: null, description: One from tactree learn material}
  confidence: {default: 0.9, min: 0, max: 1, description: The least that a name needs}
do:
  - monitor:
      watch: [detect_overload]
      do:
        - try:
            do:
              - name_sample: {model: $model, confidence: $confidence, as: material}
            except:
              unknown_material: [set_aside: {why: $failure.message}]
              doubtful: [set_aside: {why: $failure.message}]
        - push_to: {mark: $material.number}
subtrees:
  name_sample:
    inputs: {model: {type: Path, default: null}, confidence: 0.9}
    do:
      - retry:
          attempts: 3
          do:
            - move_to:
                pose: {parent: $frames.sample, position: [-15 mm, 0 mm, 5 mm], rpy: [180 deg, 0 deg, 0 deg]}
            - identify_material: {model: $model, as: felt}
            - if:
                test: $felt.confidence < $confidence
                then: [fail: {reason: doubtful, message: it may be $felt.name or another}]
          recover:
            doubtful: [log: touching it again]
    returns: $felt
  set_aside:
    inputs: {why: {type: str}}
    do:
      - push_to: {mark: 0}
      - fail: {reason: unknown_material, message: $why}
  push_to:
    inputs: {mark: {type: int}}
    do:
      - move_to:
          pose: {parent: $frames.sample, position: [0 mm, -25 mm, 5 mm], rpy: [180 deg, 0 deg, 0 deg]}
      - move_by: {offset: [0 mm, 0 mm, -12 mm]}
      # The tip's middle stays 19 mm behind the sample's, and the marks are 5 mm apart.
      - set: {behind: $mark * 5 mm - 19 mm}
      - move_to:
          name: push
          pose: {parent: $frames.marks, position: [0 mm, $behind, -7 mm], rpy: [180 deg, 0 deg, 0 deg]}
          speed: 0.1 m/s
      - move_by: {offset: [0 mm, -5 mm, 20 mm]}
