name: Pick
plugins: [plugin.py, marking.py]
game: pick
contestants: [students/*.py, builtin:fifty]
schedule: pairs
scoring: capped
deals: 2
grading:
  criteria:
    - {name: Named, points: 10, test: named, word: high}
    - {name: Score, points: 90, test: score, zero_at: 0, full_at: 500}
