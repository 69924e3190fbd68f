# For a whole class: everyone plays the same number of tables, and pairs meet evenly.
name: Balanced HighLow league
game: highlow
schedule: balanced
tables_each: 8
deals: 2
seed: demo
sandbox: best_effort  # these players come with cutcard; leave this out for anyone else's
contestants:
  - ../contestants/highlow/bold.py
  - ../contestants/highlow/tracker
  - builtin:counter
  - builtin:swapper
  - builtin:random
  - builtin:drone
