name: Crossing
plugins: [crossing.py]
game: crossing
submissions: students
schedule: gauntlet
opponents: [builtin:random]
deals: 2
on_exception: substitute
imports: {allow: [], deny: [threading]}
grading:
  criteria:
    - {name: No faults, points: 20, test: no_faults}
    - {name: Wins as red, points: 40, test: win_rate, against: builtin:random, role: red}
    - {name: Guesses, points: 40, test: tests, from: hidden/test_agent.py}
