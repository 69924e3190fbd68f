name: Stones  # `grade --gradebook` fills the column of this name
plugins: [plugin.py]
game: stones
submissions: students  # replace it with your course platform's download, zipped or not
schedule: gauntlet  # each student plays the opponents, and never a classmate
opponents: [builtin:random, builtin:perfect]
practice_opponents: [builtin:random]  # students get these in their kit, with their source
# A student whose mark is in doubt plays further deals. `grade` spends up to 10 minutes on those.
grading:
  criteria:
    - {name: No faults, points: 20, test: no_faults}
    - {name: Beats random, points: 40, test: win_rate, against: builtin:random, zero_at: 50%, full_at: 90%}
    - {name: Matches perfect, points: 40, test: win_rate, against: builtin:perfect, full_at: 50%}
