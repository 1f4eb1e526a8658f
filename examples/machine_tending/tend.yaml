description: Load the machine each time that it is ready, until someone asks for a stop.
cell: cell.yaml
time_limit: none
inputs: {parts: 0}
do:
  - set_signal: {low: [start, help]}
  # An abort may have left the hand in the machine, and a blank in the hand.
  - if: {test: holding, then: [close_gripper: {reach: 35 mm}, retract: {by: 20 mm, speed: 20 mm/s}]}
  - leave
  - monitor:
      watch: [detect_overload, forbid_signals: {name: running empty, low: loaded, during: running}]
      do:
        - repeat:
            while: not $stop_requested
            do:
              - race:
                  - wait: {until: {signal: {high: ready, low: running}}}
                  - wait: {until: $stop_requested}
              - if:
                  test: not $stop_requested
                  then:
                    - try:
                        do:
                          - retry: {attempts: 3, do: [load], recover: [leave]}
                          - retry: {attempts: 3, do: [leave]}
                          - forbid_signals: {name: starting empty, low: loaded}
                          - set_signal: {high: start, pulse: 200 ms}
                          - timeout:
                              after: 2 s
                              do: [wait: {name: the wait for the start, until: {signal: {high: running}}}]
                          - set: {parts: $parts + 1}
                        except:
                          forbidden: [fail: {reason: lost_blank, message: the chuck has no blank}]
                          else: [leave, call_operator: {why: $failure.message}]
  - log: $parts loaded
returns: $parts
subtrees:
  load:
    do:
      - signal: {name: chuck empty, low: loaded}
      - monitor:
          watch: [signal: {high: ready, low: running}]
          do:
            - if: {test: holding, then: [log: same blank again], else: [pick: {at: $frames.feeder}]}
            - move_to: {pose: $frames.inside, via: [$frames.park, $frames.door], blend: 60 mm}
            - place: {above: $frames.chuck}
            - force_insert: {hole: $frames.chuck, depth: 10 mm}
            - open_gripper: {name: let go, width: 60 mm}
  leave:
    do:
      - retract: {by: 100 mm}
      - move_to: {pose: $frames.park}
  call_operator:
    inputs: {why: {type: str}}
    do:
      - set_signal: {high: help}
      - ask: {question: "Loading failed: $why. Put it right.", choices: [continue, quit], as: answer}
      - set_signal: {low: help}
      - if: {test: $answer == quit, then: [fail: {reason: gave_up, message: $why}]}
