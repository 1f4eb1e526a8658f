# From "tactree tune assemble --seed 0". Faster than the defaults, and less sure: see docs/figures.md.
grip: 30.0 N
speed: 440 mm/s
carry_speed: 263 mm/s
search_force: 11.1 N
seat_force: 14.5 N
opening: 49.7 mm
height: 39.72 mm
hover: 62.0 mm
release: 7.4 mm
exit: 47.3 mm
exit_speed: 288 mm/s
