# Every group of four players shares a table, and plays each deal from every seat.
name: Sample HighLow league
game: highlow
rounds: 10
scoring: luck_adjusted  # takes out the luck of the cards
deals: 2
seed: demo
sandbox: best_effort  # these players come with cutcard; leave this out for anyone else's
contestants:
  - ../contestants/highlow/*.py
  - ../contestants/highlow/tracker
  - {id: shellbot, path: ../contestants/highlow/shellbot, command: [sh, bot.sh]}
  - builtin:counter
  - builtin:swapper
  - builtin:drone
