# Connect Four without a handout, kept for the leagues that name these files.
# For a new assignment, use `cutcard init connect_four`, which copies template/.
name: Connect Four
plugins: [connect_four.py]
game: connect_four
schedule: gauntlet
opponents: [builtin:random, builtin:depth2, builtin:depth4]
practice_opponents: [builtin:random]
deals: 10
limits: {move: 1s, match: 40s}
build: [cc, -O2, -o, bot, bot.c] # for work in neither Python nor Java
command: [./bot]
contestants: [students/*]
grading:
  criteria:
    - {name: No faults, points: 20, test: no_faults}
    - {name: Beats random, points: 30, test: win_rate, against: builtin:random, zero_at: 50%, full_at: 90%}
    - {name: Beats depth 2, points: 30, test: win_rate, against: builtin:depth2, zero_at: 10%, full_at: 60%}
    - {name: Beats depth 4, points: 20, test: win_rate, against: builtin:depth4, full_at: 50%}
