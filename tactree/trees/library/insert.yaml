description: Insert the held peg by sight and by feel, in one attempt.
cell: peg_held
inputs:
  depth: 10 mm
  model: {type: Path, default: null, description: One from tactree learn insertion}
do:
  - monitor:
      watch: [detect_overload]
      do:
        - vision_force_insert: {depth: $depth, model: $model}
