description: Seat twelve connectors from a tray. Skip empty pockets, and bin oversize parts.
cell: cell.yaml
inputs:
  grip: 65 N
  widest: 11.93 mm   # as the hand reads it: the pads give by 0.3 mm
  # The progress. With --resume, these start as the earlier run left them.
  next: 0
  stage: {default: fetch, choices: [fetch, carry, release]}
  seated: 0
  binned: 0
  empty: 0
do:
  - set: {width: 0 mm}
  - if:   # After an abort there may be a part in the hand. One that is missing ends the job.
      test: holding
      then: [if: {test: $stage == fetch, then: [set: {stage: carry}]}]
  - if:
      test: $stage == carry
      then: [close_gripper: {force: $grip, reach: 24 mm, as: width}]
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
                        then: [pick: {at: $pocket, force: $grip, height: 24 mm, width: 22 mm, lift: 52 mm, as: width}]
                    - set: {stage: carry}
                    - if:
                        test: $width > $widest
                        then: [place: {above: $drop, by: 67 mm}, set: {binned: $binned + 1}]
                        else: [seat: {socket: $socket}, set: {seated: $seated + 1}]
                  except:
                    missed_grasp: [set: {empty: $empty + 1}]
                    dropped: [set: {stage: carry}, fail: {reason: dropped, message: lost part $i}]
              - set: {next: $i + 1, stage: release}
              - open_gripper: {width: 22 mm}
              - retract: {by: 45 mm, speed: 0.25 m/s}
              - set: {stage: fetch}
  - log: $seated seated, $binned binned, $empty empty
subtrees:
  seat:
    inputs: {socket: {type: Pose}}
    do:
      - place: {above: $socket, by: 32 mm}
      - retry:
          attempts: 4
          do: [force_insert: {hole: $socket, lead_in: 4 mm, depth: 8.5 mm, search_force: 8 N, seat_force: 55 N}]
