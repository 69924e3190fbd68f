# What the wheel in a kit or an autograder holds, besides the package.

# The fields that are copied from the installed package's metadata.
facts:
  - Summary
  - Author
  - License-Expression
  - License-File
  - Requires-Python
  - Provides-Extra
  - Requires-Dist

# Not all of the samples: a teacher may set one whose staff players are meant to be secret.
samples:
  - contestants/blackjack/
  - contestants/highlow/
  - configs/blackjack.yaml
  - configs/highlow.yaml
  - docs/reference/players.md
  - docs/reference/java.md
  - docs/reference/protocol.md
  - docs/reference/blackjack.md
  - docs/reference/highlow.md
  - docs/reference/openspiel-players.md
  - docs/reference/hosted-players.md
