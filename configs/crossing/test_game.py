"""Run `pytest` in this folder after each change to crossing.py or the engine."""

from pathlib import Path

from cutcard.testing import HostedConformance, load_game, simulate


class TestCrossing(HostedConformance):
    """It inherits the checks that every game must pass, such as that crashing never pays."""

    game = load_game(Path(__file__).parent / "crossing.py")

    # Add tests of your own. Here a player is the path of a file, or one of the `builtins`.
    def test_a_crash_loses(self, tmp_path):
        (tmp_path / "agent.py").write_text("class Agent:\n    pass\n")
        match = simulate(self.game, [str(tmp_path / "agent.py"), "builtin:random"])
        assert match.scores == {1: -1, 2: 1} and list(match.faults) == [1]
