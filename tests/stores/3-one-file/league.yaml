name: Dilemma
plugins: [dilemma.py]
game: dilemma
submissions: students
schedule: gauntlet
opponents: [builtin:tit_for_tat, builtin:greedy]
deals: 2
rotation: none
grading:
  criteria:
    - {name: No faults, points: 20, test: no_faults}
    - {name: Score, points: 80, test: score, zero_at: 0, full_at: builtin:tit_for_tat}
