# Each student plays the same deals against three drones, and never meets a classmate.
name: HighLow  # `grade --gradebook` fills the column of this name
game: highlow
submissions: students  # replace it with your course platform's download, zipped or not
scoring: luck_adjusted  # takes out the luck of the cards
# A student whose mark is in doubt plays further deals. `grade` spends up to 10 minutes on those.
grading:
  criteria:
    - {name: Loads, points: 10, test: loads}
    - {name: No faults, points: 20, test: no_faults}
    - {name: Strength, points: 70, test: score, zero_at: builtin:drone, full_at: builtin:counter}
