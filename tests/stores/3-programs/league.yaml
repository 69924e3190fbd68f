name: Higher
plugins: [higher.py]
game: higher
submissions: students
schedule: gauntlet
opponents: [builtin:middle]
deals: 2
rounds: 2
scoring: chips
grading:
  criteria:
    - {name: Loads, points: 10, test: loads}
    - {name: Score, points: 90, test: score, zero_at: -200, full_at: 300}
