description: Press a finger on a tilted plate, and let a learned policy bring it level by touch.
cell: platform
inputs:
  model: {type: Path, default: level_platform.onnx, description: One from tactree learn policy}
do:
  - monitor:
      watch: [detect_overload]
      do:
        - close_fingers: {force: 3 N}
        - run_policy: {model: $model, duration: 2.4 s}
        - check_square: {within: 1 deg}
