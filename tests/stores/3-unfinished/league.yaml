name: Unfinished
game: highlow
rounds: 3
schedule: swiss
stages: 3
contestants:
  - builtin:counter
  - builtin:drone
  - players/bold.py
  - {id: shell, path: players/shell, command: [sh, bot.sh]}
