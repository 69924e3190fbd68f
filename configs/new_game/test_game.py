"""Run `pytest` in this folder after each change to the game."""

from pathlib import Path

from cutcard.testing import GameConformance, load_game, simulate


class TestStones(GameConformance):
    """It inherits the checks that every game must pass, such as that crashing never pays."""

    game = load_game(Path(__file__).parent / "plugin.py")
    variants = [{}, {"most": 5}]  # the `rules` to try

    # Replace this with tests of your own rules. A player is a function that gets each question.
    def test_whoever_takes_the_last_stone_wins(self):
        asked = []

        def take_one(question):
            asked.append(question.seat)
            return 1

        match = simulate(self.game, [take_one, take_one])
        assert match.scores[asked[-1]] == 1 and match.scores[asked[-2]] == 0
