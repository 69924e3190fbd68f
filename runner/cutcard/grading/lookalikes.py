"""Submissions that are the same as another, or that play just as a built-in player does."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Sequence

from cutcard.core import Game, Move, Round, Tell
from cutcard.core.errors import PlayerError
from cutcard.core.in_process import InProcess
from cutcard.match.replay import Enough, replay
from cutcard.store.records import EntrantRecord
from cutcard.store.store import SeatRow, Store

_FEWEST_DECISIONS = 30  # fewer could agree by chance
_MOST_DECISIONS = 2000


def identical(entrants: Sequence[EntrantRecord]) -> dict[str, list[str]]:
    """For each id, the others whose files have the same content, whatever their names."""
    groups: dict[str, list[str]] = {}
    for entrant in entrants:
        if entrant.content:
            groups.setdefault(entrant.content, []).append(entrant.id)
    return {
        id_: [other for other in group if other != id_]
        for group in groups.values()
        for id_ in group
        if len(group) > 1
    }


def builtin_twin(store: Store, game: Game, player: str) -> str | None:
    """A flag if a built-in player would have made each of its decisions.

    Comparing play finds a copy however it was reworded, and in any language.
    """
    comparison = _Comparison(game)
    for row in itertools.takewhile(lambda _: not comparison.settled, list(store.seats(player))):
        comparison.follow(store, row)
    if comparison.suspects and comparison.decisions >= _FEWEST_DECISIONS:
        twin = comparison.suspects[0]
        return (
            f"played exactly as builtin:{twin} in all {comparison.decisions:,} decisions compared"
        )
    return None


class _Comparison:
    def __init__(self, game: Game) -> None:
        self._game = game
        self.suspects = list(game.builtins)
        self.decisions = 0

    @property
    def settled(self) -> bool:
        return not self.suspects or self.decisions >= _MOST_DECISIONS

    def follow(self, store: Store, row: SeatRow) -> None:
        if row.fault or row.substitutions:  # no built-in player has any
            self.suspects = []
            return
        terms, result = store.match(row.match)
        game = self._game
        twins = {
            n: InProcess(game, terms.setup, {row.seat: game.builtins[n]}) for n in self.suspects
        }

        def watch(round: Round) -> None:
            for step in round.steps:
                if isinstance(step, Tell):
                    for name in self.suspects:
                        twins[name].tell(step)
                elif step.ask.seat == row.seat:
                    self.decisions += 1
                    self.suspects = [n for n in self.suspects if _agrees(twins[n], step)]
            if self.settled:
                raise Enough

        with contextlib.suppress(Enough):
            replay(result, terms, game, watch)


def _agrees(twin: InProcess, move: Move) -> bool:
    try:
        return bool(twin.ask(move.ask) == move.answer)
    except PlayerError:
        return False
