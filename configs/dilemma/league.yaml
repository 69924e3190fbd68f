# A game from a local plugin file.
name: Prisoner's dilemma
plugins: [plugin.py]
game: dilemma
rules: {temptation: 5}
seed: demo
sandbox: best_effort  # these players come with cutcard; leave this out for anyone else's
contestants:
  - ../../contestants/dilemma/*.py
  - builtin:tit_for_tat
  - builtin:defector
