description: Press a button until it clicks, then turn a key to its stop.
cell: cell.yaml
do:
  - monitor:
      watch: [detect_overload: {damage: 30 N}]   # what the button bears
      do:
        # The closed fingertips, which end 8.5 mm beyond the tool point, press the button.
        - parallel:
            - open_gripper: {width: 0 mm}
            - move_to:
                pose: {parent: $frames.button, position: [0 mm, 0 mm, 13 mm], rpy: [180 deg, 0 deg, 90 deg]}
        - click_button: {as: click}
        # The hand has wound back by half a turn, in two steps, so that the wrist has room for the key's.
        - parallel:
            - open_gripper: {width: 12 mm}
            - move_to:
                pose: {parent: $frames.key, position: [0 mm, 0 mm, 30 mm], rpy: [180 deg, 0 deg, 180 deg]}
        - monitor:
            watch: [detect_side_load: {axis: {axis: z, frame: $frames.key}, limit: 4.5 N}]
            do: [turn_key: {as: turned}]
  - log: clicked at $click, and turned by $turned
subtrees:
  click_button:
    do: [press_until_click: {direction: {axis: z, frame: tool}, travel: 10 mm, as: click}]
    finally: [retract: {by: 40 mm}]
    returns: $click
  turn_key:
    do:
      - move_to:
          pose: {parent: $frames.key, rpy: [180 deg, 0 deg, 180 deg]}
          speed: 40 mm/s
          force: 5 N
      - monitor:   # A push that the key bears shows only as the hand tips.
          watch: [torque_below: {limit: 0.65 Nm}]
          do: [grip_in_place: {force: 60 N}]
      - turn: {about: $frames.key, by: -120 deg, until_stop: true, at_least: 45 deg, jolt: 0.25 Nm, as: turned}
    finally:
      - open_gripper: {width: 20 mm}
      - retract: {by: 40 mm}
    returns: $turned
