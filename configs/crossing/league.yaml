name: Crossing
plugins: [crossing.py]
game: crossing
schedule: gauntlet
opponents: [builtin:random, builtin:careful]
practice_opponents: [builtin:random]
deals: 5
seed: a sample; leave it out for real marks
submissions: students
grading:
  criteria:
    - {name: No faults, points: 20, test: no_faults}
    - {name: Beats random, points: 40, test: win_rate, against: builtin:random, zero_at: 50%}
    - {name: Beats careful, points: 40, test: win_rate, against: builtin:careful, full_at: 60%}
