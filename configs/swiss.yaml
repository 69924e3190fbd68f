# A Swiss contest. Its standings seed play_off.yaml.
name: HighLow Swiss
game: highlow
schedule: swiss
stages: 3
deals: 2
seed: demo
contestants:
  - ../contestants/highlow/*.py
  - builtin:counter
  - builtin:swapper
  - builtin:random
  - builtin:drone
  - {id: counter2, path: builtin:counter}
  - {id: swapper2, path: builtin:swapper}
  - {id: random2, path: builtin:random}
