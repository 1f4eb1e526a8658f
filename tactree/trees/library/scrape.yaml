description: Scrape along a plate as a synthetic demonstration did, and correct the motion by touch.
cell: scrape
inputs:
  model: {type: Path, default: scrape.npz, description: A primitive with a learned coupling}
do:
  - tare
  # On a low plate the probe lands late and faster, which for one tick is over the usual 20 N.
  - play_trajectory: {model: $model, force: 30 N}
