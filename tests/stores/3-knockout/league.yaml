name: Noughts and crosses
game: openspiel:tic_tac_toe
rounds: 1
schedule: knockout
non_starters: leave_out
deals: 2
submissions: students
grading:
  criteria:
    - {name: No faults, points: 20, test: no_faults}
    - {name: Place, points: 80, test: rank, full_at: 1, zero_at: 5}
