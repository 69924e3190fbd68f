# A made-up class, marked from a Canvas download. docs/tutorials/built-in-game.md walks through it.
name: Homework 6
game: blackjack
seats: 1
rules: {reshuffle_below: 52}
scoring: per_bet  # marks the play, whatever the bets
schedule: gauntlet
rounds: 50  # many short matches, so that one rare fault misses few rounds
deals: 60
chips: 10000
sandbox: best_effort  # these players come with cutcard; leave this out for anyone else's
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
