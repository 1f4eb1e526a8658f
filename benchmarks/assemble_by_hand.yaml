# The inputs of assemble as they were chosen by hand. The benchmark starts from these.
grip: 40 N
speed: 0.25 m/s
carry_speed: 0.25 m/s
acceleration: 2 m/s^2
search_force: 10 N
seat_force: 12 N
righting: 0.6 s
opening: 80 mm
height: 35 mm
hover: 85 mm
release: 40.1 mm  # To 60 mm: the pads give, so the peg measures 19.9.
exit: 50 mm
exit_speed: 0.1 m/s
