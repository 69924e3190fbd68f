name: Connect Four  # `grade --gradebook` fills the column of this name
plugins: [plugin.py]
game: connect_four
submissions: students  # replace it with your course platform's download, zipped or not
schedule: gauntlet  # each student plays the opponents, and never a classmate
opponents: [builtin:random, builtin:depth2, builtin:depth4]
practice_opponents: [builtin:random]  # students get these in their kit, with their source
limits: {move: 1s, match: 40s}
# Students may write Python or Java; other_languages/ has examples. To take C too, add these lines:
# build: [cc, -O2, -o, bot, bot.c]
# command: [./bot]
# A student whose mark is in doubt plays further deals. `grade` spends up to 10 minutes on those.
grading:
  criteria:
    - {name: No faults, points: 20, test: no_faults}
    - {name: Beats random, points: 30, test: win_rate, against: builtin:random, zero_at: 50%, full_at: 90%}
    - {name: Beats depth 2, points: 30, test: win_rate, against: builtin:depth2, zero_at: 10%, full_at: 60%}
    - {name: Beats depth 4, points: 20, test: win_rate, against: builtin:depth4, full_at: 50%}
