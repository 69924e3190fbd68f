"""Run `pytest test_game.py` in this folder after each change to plugin.py or the engine."""

from pathlib import Path

from cutcard.testing import HostedConformance, load_game


class TestCoins(HostedConformance):
    """It inherits the checks that every game must pass, such as that a deal repeats."""

    game = load_game(Path(__file__).parent / "plugin.py")
