# Tuned for the tree dwell, on the cell fake.
# The start: 20 of 20 simulated trials, in 0.50 s, with up to 0.0 N.
# These values: 20 of 20 simulated trials, in 0.37 s, with up to 0.0 N.
dwell: 0.363 s
note: "tuned"
