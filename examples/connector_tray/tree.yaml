description: Seat twelve connectors from a tray. Skip empty pockets, and bin oversize parts.
cell: cell.yaml
inputs:
  grip: 65 N
  widest: 11.88 mm   # as the hand reads it: the pads give by 0.2 to 0.4 mm
  next: 0            # From here on, the progress, which --resume takes over
  stage: {default: fetch, choices: [fetch, carry, release]}
  width: 0 mm
  seated: 0
  binned: 0
  empty: 0
do:
  - if:              # An aborted run may have gripped a part and not yet measured it,
      test: $stage == fetch
      then: [if: {test: holding, then: [close_gripper: {force: $grip, as: width}, set: {stage: carry}]}]
  - if:              # or have been carrying one. If that is gone, the job fails.
      test: $stage == carry
      then: [close_gripper: {force: $grip, reach: 24 mm}]
      else: [open_gripper: {width: 22 mm}, set: {stage: fetch}]
  - retract: {by: 45 mm, speed: 30 mm/s}
  - for_each:
      in: {pocket: $frames.pockets, socket: $frames.sockets, drop: $frames.drops}
      index: i
      do:
        - if:
            test: $i >= $next
            then:
              - try:
                  do:
                    - if:
                        test: $stage == fetch
                        then: [take: {pocket: $pocket, grip: $grip, as: width}, set: {stage: carry}]
                    - if:
                        test: $width > $widest
                        then: [place: {above: $drop, by: 67 mm}, set: {binned: $binned + 1}]
                        else: [seat: {socket: $socket}, set: {seated: $seated + 1}]
                  except:   # A collision is "blocked", and ends the job.
                    missed_grasp: [set: {empty: $empty + 1}]
                    dropped: [set: {stage: carry}, fail: {reason: dropped, message: lost part $i}]
              - set: {next: $i + 1, stage: release}
              - open_gripper: {width: 22 mm}
              - retract: {by: 45 mm, speed: 0.25 m/s}
              - set: {stage: fetch}
  - log: $seated seated, $binned binned, $empty empty
subtrees:
  take:
    inputs: {pocket: {type: Pose}, grip: {type: Force}}
    do: [pick: {at: $pocket, force: $grip, height: 24 mm, width: 22 mm, lift: 52 mm, as: width}]
    returns: $width
  seat:
    inputs: {socket: {type: Pose}}
    do:
      - place: {above: $socket, by: 32 mm}
      - retry:
          attempts: 4
          do:
            - force_insert:
                {hole: $socket, search_force: 8 N, lead_in: 4 mm, seat_force: 53 N, depth: 8.5 mm}
