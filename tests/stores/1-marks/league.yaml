name: Homework 6
game: blackjack
rounds: 40
seats: 2
rules: {max_bet: 20}
schedule: gauntlet
opponents: [builtin:dealer]
deals: 3
scoring: luck_adjusted
submissions: download
roster: gradebook.csv
grading:
  late_penalty: 10%
  excused: [111]
  overrides: {108: {points: 30, reason: appeal upheld}}
  criteria:
    - {name: Loads, points: 10, test: loads}
    - {name: Never expelled, points: 20, test: no_faults}
    - {name: Beats the drone, points: 20, test: beats, player: builtin:drone}
    - {name: Strength, points: 40, test: score, zero_at: builtin:drone, full_at: builtin:basic}
    - {name: Readability, points: 10, test: manual, from: marks.csv, columns: [TA1, TA2, TA3]}
