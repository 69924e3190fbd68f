# Players in Python, Java and C at one table. This needs a JDK and a C compiler.
name: Three languages
game: blackjack
deals: 4
seed: demo
sandbox: best_effort  # these players come with cutcard; leave this out for anyone else's
contestants:
  - ../contestants/blackjack/rule_of_thumb.py
  - ../contestants/other/java/BlackjackStarter.java
  - id: cbot
    path: ../contestants/other/cbot
    build: [cc, -O2, -o, bot, bot.c]
    command: [./bot]
