# Each student plays the same deals, alone against the dealer. Marks go by the play, whatever the bets.
name: Blackjack  # `grade --gradebook` fills the column of this name
game: blackjack
submissions: students  # replace it with your course platform's download, zipped or not
rules: {reshuffle_below: 52}  # a fresh deck for each round; lower it if students are to count cards
rounds: 50  # in each match
# A student whose mark is in doubt plays further deals. `grade` spends up to 10 minutes on those.
grading:
  criteria:
    - {name: Loads, points: 10, test: loads}
    - {name: No faults, points: 20, test: no_faults}
    - {name: Strength, points: 70, test: score, zero_at: builtin:drone, full_at: builtin:basic}
