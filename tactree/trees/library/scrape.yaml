description: Scrape along a plate as a synthetic demonstration did, and correct the motion by touch.
cell: scrape
inputs:
  model: {type: Path, default: scrape.npz, description: A primitive with a learned coupling}
do:
  - monitor:
      watch: [detect_overload]
      do:
        - tare
        - play_trajectory: {model: $model}
