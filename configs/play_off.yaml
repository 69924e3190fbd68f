# A knock-out between the best of swiss.yaml, which must be run first.
name: HighLow play-off
game: highlow
schedule: knockout
seeding: swiss.yaml
top: 6
deals: 2
seed: another demo
sandbox: best_effort  # these players come with cutcard; leave this out for anyone else's
contestants:
  - ../contestants/highlow/*.py
  - builtin:counter
  - builtin:swapper
  - builtin:random
  - builtin:drone
  - {id: counter2, path: builtin:counter}
  - {id: swapper2, path: builtin:swapper}
  - {id: random2, path: builtin:random}
