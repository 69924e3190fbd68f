# A Swiss contest. Its standings seed play_off.yaml.
name: HighLow Swiss
game: highlow
schedule: swiss
stages: 3
deals: 2
seed: demo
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
