description: Feel what a sample is made of, and push it along its rail to that material's mark.
cell: materials
inputs:
  model: {type: Path, default: null, description: One from tactree learn material}
do:
  - monitor:
      watch: [detect_overload]
      do:
        - move_to:
            pose: {parent: $frames.sample, position: [-15 mm, 0 mm, 5 mm], rpy: [180 deg, 0 deg, 0 deg]}
        - try:
            do:
              - identify_material: {model: $model, as: material}
              - push_to: {mark: $material.number}
            except:
              unknown_material:
                - push_to: {mark: 0}
subtrees:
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
