# Every group of four players shares a table, and plays each deal from every seat.
name: Sample HighLow league
game: highlow
rounds: 10
deals: 2
seed: demo  # leave this out when marks depend on it
contestants:
  - ../contestants/highlow/*.py
  - ../contestants/highlow/tracker
  - {id: shellbot, path: ../contestants/highlow/shellbot, command: [sh, bot.sh]}
  - builtin:counter
  - builtin:swapper
  - builtin:drone
