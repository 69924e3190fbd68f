# Marks play and betting apart. The deck is dealt deep, so that counting cards pays.
name: Homework 7
game: blackjack
seats: 1
rules: {max_bet: 10, refill: true, reshuffle_below: 20}
scoring: per_bet
schedule: gauntlet
rounds: 50
deals: 60
sandbox: best_effort  # these players come with cutcard; leave this out for anyone else's
contestants:
  - ../contestants/blackjack/martingale.py
  - ../contestants/blackjack/rule_of_thumb.py
grading:
  criteria:
    - {name: Play, points: 70, test: score, zero_at: builtin:drone, full_at: builtin:basic}
    - name: Betting
      points: 30
      test: score
      scoring: luck_adjusted
      zero_at: builtin:basic
      full_at: builtin:counter
