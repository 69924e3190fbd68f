"""Checks that every hosted game must pass, as a base class for pytest."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cutcard.core import Move
from cutcard.match.hosted.game import HostedGame

from .simulation import Simulation, simulate


class HostedConformance:
    """Subclass this as `TestMyGame`, set `game`, and run pytest."""

    game: HostedGame
    players: Sequence[object] = ()  # paths, or `builtin:NAME`; by default all the built-in ones
    variants: Sequence[Mapping[str, Any]] = ({},)  # the `rules` to try

    def test_its_players_make_no_fault(self) -> None:
        for players, rules in self._cases():
            match = self._play(players, rules)
            for seat, fault in match.faults.items():
                raise AssertionError(f"{players[seat - 1]} was expelled: {fault.detail}")
            asked = {move[0] for move in _moves(match)}
            assert len(asked) == len(players), "`run` must call every seat, or the starter may play"

    def test_crashing_never_pays(self) -> None:
        for players, rules in self._cases():
            scores = self._play(players, rules).scores.values()
            assert min(scores) >= self.game.worst, f"{min(scores):g} is below `worst`"
            is_alone = len(players) == 1
            assert is_alone or max(scores) <= self.game.best, f"{max(scores):g} is above `best`"

    def test_the_same_deal_gives_the_same_match(self) -> None:
        players, rules = next(self._cases())
        one, other = self._play(players, rules), self._play(players, rules)
        assert (one.scores, _moves(one)) == (other.scores, _moves(other)), (
            "two plays differ: the engine or a player reads the clock, or has its own generator"
        )

    def _cases(self) -> Iterator[tuple[list[object], Mapping[str, Any]]]:
        """Each player takes the first seat once, with the others after it."""
        everyone = list(self.players or (f"builtin:{name}" for name in self.game.builtins))
        assert everyone, "the game has no built-in players, so list some under `players`"
        for rules, first in itertools.product(self.variants, range(len(everyone))):
            turns = range(first, first + self.game.max_seats)
            yield [everyone[turn % len(everyone)] for turn in turns], rules

    def _play(self, players: list[object], rules: Mapping[str, Any]) -> Simulation:
        return simulate(self.game, players, rounds=1, rules=rules)


def _moves(match: Simulation) -> list[tuple[int, str, object]]:
    steps = [step for round in match.rounds for step in round.steps]
    return [(x.ask.seat, x.ask.name, x.answer) for x in steps if isinstance(x, Move)]
