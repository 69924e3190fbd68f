"""The engines that come with cutcard: `run_game` for a hosted game, and `run_tests` for pytest.

All of this runs in the engine's own process, and speaks the protocol of `match/engine.py`.
"""
