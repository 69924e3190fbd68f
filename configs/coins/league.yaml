name: Coins  # `grade --gradebook` fills the column of this name
plugins: [plugin.py]
game: coins
submissions: students  # replace it with your course platform's download, zipped or not
schedule: gauntlet  # each student plays the opponents, and never a classmate
opponents: [builtin:random, builtin:greedy]
practice_opponents: [builtin:random]  # students get these in their kit, with their source
grading:
  criteria:
    - {name: No faults, points: 20, test: no_faults}
    - {name: Endings, points: 20, test: tests, from: hidden/test_endings.py}
    - {name: Beats random, points: 30, test: win_rate, against: builtin:random, zero_at: 50%}
    - {name: Beats greedy, points: 30, test: win_rate, against: builtin:greedy, full_at: 70%}
