"""Run a course's own engine, which owns the loop and calls the players.

The engine runs in a fresh process for each match, outside the sandbox. `game.py` and `record.py`
are the referee's side. The other modules run in that process, starting from `engine.py`.
A teacher's tests reach a student's code in the same way, starting from `exam.py`.
"""
