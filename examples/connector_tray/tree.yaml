description: Seat twelve connectors from a tray. Skip empty pockets, and bin oversize parts.
cell: cell.yaml
inputs:
  widest: 11.88 mm   # as the hand reads it: the pads give by 0.2 to 0.4 mm
  next: 0            # From here on, the progress, which --resume takes over
  filled: {type: "list[bool]", default: []}
  counted: false     # The part in the hand is in its place.
  seated: 0
  binned: 0
do:
  - if: {test: $counted, then: [open_gripper: {width: 22 mm}, set: {counted: false}]}
  - if: {test: holding, then: [log: a part is in the hand], else: [open_gripper: {width: 22 mm}]}
  - retract: {by: 45 mm, speed: 30 mm/s}
  - monitor:
      watch: [detect_overload: {damage: 65 N}, detect_side_load: {axis: z, limit: 20 N}]
      do:
        - if:        # After this, a part that goes missing cannot pass for an empty pocket.
            test: $filled.count == 0
            then: [find_parts: {at: $frames.pockets, height: 32 mm, as: filled}]
        - for_each:
            in: {there: $filled, pocket: $frames.pockets, socket: $frames.sockets, drop: $frames.drops}
            index: i
            do:
              - if:
                  test: $there and $i >= $next
                  then:
                    - take: {pocket: $pocket, as: width}
                    - if:
                        test: $width > $widest
                        then: [place: {at: $drop, by: 67 mm}, set: {binned: $binned + 1}]
                        else: [seat: {socket: $socket}, set: {seated: $seated + 1}]
                    - set: {next: $i + 1, counted: true}
                    - open_gripper: {width: 22 mm}
                    - set: {counted: false}
                    - retract: {by: 45 mm, speed: 0.25 m/s}
        - check_parts: {at: $frames.drops, count: $binned, height: 32 mm}
        - check_parts: {at: $frames.sockets, count: $seated, height: 22 mm, clearance: 13 mm}
  - set: {empty: $filled.count - $seated - $binned}
  - log: $seated seated, $binned binned, $empty empty
subtrees:
  take:
    inputs: {pocket: {type: Pose}, grip: 65 N}
    do:
      - if:
          test: holding   # since an aborted run
          then: [close_gripper: {force: $grip, reach: 24 mm, as: width}]
          else:
            - pick: {at: $pocket, force: $grip, height: 24 mm, width: 22 mm, lift: 52 mm,
                     heaviest: 0.4 N, as: width}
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
