description: The panel, judged by how it is left. A rehearsal cannot follow the loads on a joint.
extends: cell.yaml
objects:
  lock: {hinges: {barrel: {max: 90 deg}}}
goal:
  all:
    - joint: {name: lock/barrel, min: 89.5 deg}
    - clear: {of: lock, by: 10 mm}
