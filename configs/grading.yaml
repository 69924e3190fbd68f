# A made-up class, marked from a Canvas download. docs/grading.md walks through it.
name: Homework 6
game: blackjack
rounds: 250
seats: 1
rules: {max_bet: 20, reshuffle_below: 52}
schedule: gauntlet
deals: 12
scoring: luck_adjusted
submissions: ../contestants/class/download
roster: ../contestants/class/gradebook.csv
grading:
  late_penalty: 10%
  excused: [111]
  coaching: true
  criteria:
    - {name: Loads, points: 10, test: loads}
    - {name: Never expelled, points: 20, test: no_faults}
    - {name: Beats the drone, points: 20, test: beats, player: builtin:drone}
    - {name: Strength, points: 40, test: score, zero_at: builtin:drone, full_at: builtin:basic}
    - name: Readability
      points: 10
      test: manual
      from: ../contestants/class/marks.csv
      columns: [TA1, TA2, TA3]
