# Every group of six players shares a table, and plays each deal from every seat.
name: Sample Blackjack league
game: blackjack
rounds: 50
chips: 1000
rules: {max_bet: 50}
scoring: per_bet  # takes out the luck of the cards, and the size of the bets
deals: 1
seed: demo
sandbox: best_effort  # these players come with cutcard; leave this out for anyone else's
contestants:
  - ../contestants/blackjack/*.py
  - builtin:basic
  - builtin:counter
  - builtin:drone
