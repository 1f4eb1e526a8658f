cell: fake
inputs:
  dwell: {default: 0.5 s, min: 0.01 s, max: 0.6 s}
  note: plain
do:
  - wait: {for: $dwell}
  - if: {test: $dwell < 0.2 s, then: [fail: {reason: too_soon}]}
