name: Stones
plugins: [plugin.py]
game: stones
submissions: download
roster: roster.csv
teams: teams.csv
schedule: gauntlet
opponents: [builtin:random]
deals: 2
on_invalid_move: substitute
grading:
  due: 2026-06-09 23:59
  timezone: Asia/Taipei
  late_penalty: {per_day: 10%, grace: 15min, at_most: 50%}
  extensions: {notebook: 2 days}
  excused: [ill]
  overrides: {syntax: {points: 30, reason: appeal upheld}}
  reviewed: [twin, copy, notebook]
  criteria:
    - {name: No faults, points: 20, test: no_faults}
    - {name: Wins, points: 40, test: win_rate, against: builtin:random, steps: {50%: 20, 75%: 40}}
    - {name: Endings, points: 30, test: tests, from: test_endings.py, public: true}
    - {name: Style, points: 10, test: manual, from: style.csv, columns: [TA1], comments: [Remarks]}
