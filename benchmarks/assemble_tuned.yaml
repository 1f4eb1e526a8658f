# From "tactree tune assemble --seed 0". For the square peg by sight alone: see docs/figures.md.
grip: 43.0 N
speed: 500 mm/s
carry_speed: 259 mm/s
search_force: 12.5 N
seat_force: 14.2 N
opening: 44.0 mm
height: 45.0 mm
hover: 62.0 mm
release: 6.3 mm
exit: 46.2 mm
exit_speed: 274 mm/s
