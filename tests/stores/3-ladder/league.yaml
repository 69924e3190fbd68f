name: Ladder
game: blackjack
rounds: 3
seats: 2
rules: {max_bet: 20}
season: cumulative
non_starters: leave_out
scoring: chips
contestants: [players/*.py, builtin:basic]
