name: Homework 6
game: blackjack
rounds: 20
seats: 1
rules: {max_bet: 20, refill: true}
schedule: gauntlet
deals: 4
scoring: per_bet
submissions: download
roster: gradebook.csv
teams: teams.csv
grading:
  late_penalty: {per_day: 10%, at_most: 50%}
  excused: [111]
  overrides: {108: {points: 30, reason: appeal upheld}, 103: {add: 5, reason: found a misprint}}
  criteria:
    - {name: Loads, points: 10, test: loads}
    - {name: Never expelled, points: 20, test: no_faults}
    - {name: Beats the drone, points: 20, test: beats, player: builtin:drone, scoring: luck_adjusted}
    - {name: Strength, points: 40, test: score, zero_at: builtin:drone, full_at: builtin:basic}
    - {name: Readability, points: 10, test: manual, from: marks.csv, columns: [TA1, TA2, TA3]}
