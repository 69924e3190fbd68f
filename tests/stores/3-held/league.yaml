name: Held
plugins: [sums.py]
game: sums
submissions: students
schedule: gauntlet
deals: 2
grading:
  criteria:
    - {name: Score, points: 100, test: score, zero_at: 0, full_at: 256}
