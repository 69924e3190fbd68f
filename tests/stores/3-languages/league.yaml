name: Three languages
game: blackjack
rounds: 4
seats: 1
rules: {max_bet: 20, refill: true}
schedule: gauntlet
deals: 2
scoring: per_bet
contestants:
  - students/*
  - {id: c, path: c, build: [cc, -s, -o, bot, bot.c], command: [./bot]}
grading:
  criteria:
    - {name: Loads, points: 10, test: loads}
    - {name: Strength, points: 40, test: score, zero_at: -3, full_at: builtin:basic}
    - {name: Bets, points: 50, test: score, scoring: luck_adjusted, zero_at: -50, full_at: 50}
