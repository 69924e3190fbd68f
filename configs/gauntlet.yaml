# For marks: everyone plays the same deals against the same opponents, and never a classmate.
name: Blackjack gauntlet
game: blackjack
schedule: gauntlet
opponents: [builtin:basic]
seats: 3
rounds: 100
rules: {max_bet: 50}
deals: 5
seed: demo
sandbox: best_effort  # these players come with cutcard; leave this out for anyone else's
contestants:
  - ../contestants/blackjack/*.py
  - builtin:dealer
