description: Pick a peg, insert it by sight or else by feel, let go and back away.
cell: peg_in_hole
inputs:  # Tuned in simulation: see docs/figures.md.
  # With less grip, a round or triangular peg turns in the fingers.
  grip: {default: 50 N, min: 40 N, max: 70 N}
  depth: 10 mm
  speed: {default: 0.5 m/s, min: 0.05 m/s, max: 0.5 m/s, description: To the peg}
  carry_speed: {default: 0.429 m/s, min: 0.05 m/s, max: 0.5 m/s}
  acceleration: {default: 3 m/s^2, min: 1 m/s^2, max: 3 m/s^2}
  search_force: {default: 8.39 N, min: 6 N, max: 14 N, description: By sight}
  seat_force: {default: 11.33 N, min: 8 N, max: 16 N, description: By sight}
  righting: {default: 0.5 s, min: 0.5 s, max: 1 s, description: By sight}
  # These bounds leave room for a peg that is 50 mm long, and up to 40 mm wide. Gripped any
  # higher, a triangular one tips over in the fingers.
  opening: {default: 44 mm, min: 44 mm, max: 80 mm, description: To take the peg}
  height: {default: 40 mm, min: 35 mm, max: 40 mm, description: Of the grip}
  hover: {default: 62 mm, min: 62 mm, max: 90 mm, description: Before and after it}
  release: {default: 6 mm, min: 6 mm, max: 42 mm, description: Wider than the peg}
  exit: {default: 51.5 mm, min: 36 mm, max: 60 mm, description: How far to back away}
  exit_speed: {default: 0.249 m/s, min: 0.05 m/s, max: 0.3 m/s}
  model: {type: Path, default: null, description: One from tactree learn insertion}
do:
  - set: {clear: false}
  - monitor:
      watch: [detect_overload]
      do:
        - pick:
            at: $frames.peg
            force: $grip
            height: $height
            width: $opening
            lift: $hover - $height
            speed: $speed
            acceleration: $acceleration
            as: width
        - seat_peg:
            speed: $carry_speed
            acceleration: $acceleration
            depth: $depth
            search_force: $search_force
            seat_force: $seat_force
            righting: $righting
            model: $model
        - monitor:
            watch: [detect_knock]
            do:
              - if: {test: holding, then: [open_gripper: {width: $width + $release}]}
              - retract: {by: $exit, speed: $exit_speed}
  - set: {clear: true}
finally:  # Only after a failure: nothing watches here, so a success must not depend on it.
  - if: {test: not $clear, then: [back_away]}
subtrees:
  seat_peg:
    description: Carry the peg to the hole and put it in. One that has slipped is taken anew.
    inputs:
      speed: {type: Speed}
      acceleration: {type: Acceleration}
      depth: {type: Length}
      search_force: {type: Force}
      seat_force: {type: Force}
      righting: {type: Duration}
      model: {type: Path, default: null}
    do:
      - set: {pace: $speed}
      - retry:
          attempts: 3
          do:
            - monitor:
                watch: [detect_slip]
                do:
                  - place: {above: $frames.hole, by: 10 mm, speed: $pace, acceleration: $acceleration}
                  - insert_peg:
                      {depth: $depth, search_force: $search_force, seat_force: $seat_force, righting: $righting, model: $model}
          recover:
            slipped: [draw_out, regrasp: {speed: $speed}, set: {pace: $speed}]
            # The peg may be stuck, or hang lower than it did, and strike something.
            else: [draw_out, set: {pace: 30 mm/s}]
  insert_peg:
    description: By sight, or else by feel. No other way is tried with a peg that has slipped.
    inputs:
      depth: {type: Length}
      search_force: {type: Force}
      seat_force: {type: Force}
      righting: {type: Duration}
      model: {type: Path, default: null}
    do:
      - monitor:
          watch: [force_below: {limit: 30 N}]
          do:
            - try:
                do:
                  - vision_force_insert:
                      name: by sight
                      hole: $frames.hole
                      model: $model
                      depth: $depth
                      search_force: $search_force
                      seat_force: $seat_force
                      righting: $righting
                except:
                  slipped: [fail: {reason: slipped, message: $failure.message}]
                  else: [by_feel: {depth: $depth}]
  by_feel:
    inputs: {depth: {type: Length}}
    do:
      - fallback:
          - force_insert: {name: corner first, strategy: tilt, hole: $frames.hole, depth: $depth}
          - force_insert: {name: spiral search, strategy: spiral, hole: $frames.hole, depth: $depth}
  draw_out:
    do: [optional: [retract: {by: 20 mm, speed: 30 mm/s}]]
  back_away:
    description: Slowly at first, since the peg may be stuck in the hole.
    do: [retract: {by: 20 mm, speed: 30 mm/s}, retract: {by: 30 mm}]
