# Every group of six players shares a table, and plays each deal from every seat.
name: Sample Blackjack league
game: blackjack
rounds: 50
chips: 1000
rules: {max_bet: 50}
deals: 1
seed: demo  # leave this out when marks depend on it
contestants:
  - ../contestants/blackjack/*.py
  - builtin:basic
  - builtin:counter
  - builtin:drone
