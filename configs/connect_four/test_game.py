"""Run `pytest` in this folder after each change to the game."""

from pathlib import Path

from cutcard.testing import GameConformance, load_game, simulate


class TestConnectFour(GameConformance):
    """It inherits the checks that every game must pass, such as that crashing never pays."""

    game = load_game(Path(__file__).parent / "plugin.py")
    variants = [{}, {"opening": 0}]  # the `rules` to try
    rounds, matches = 2, 3

    # Add tests of your own rules. Here a player is a function that is given each question.
    def test_four_in_a_column_win(self):
        players = [lambda question: 0, lambda question: 1]
        assert simulate(self.game, players, rules={"opening": 0}).scores == {1: 1, 2: -1}
