"""Submissions that play just as a built-in player does."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from random import Random

from cutcard.core import Game, Move, Round, Tell
from cutcard.core.faults import PlayerError
from cutcard.core.game import classes_of
from cutcard.core.in_process import Strategy, in_process
from cutcard.core.notes import Note
from cutcard.core.referee import Referee, new_table
from cutcard.core.seats import Seats
from cutcard.core.wire import as_sent
from cutcard.match.replay import Enough, replay
from cutcard.store.store import SeatRow, Store

Answers = set[tuple[str, str]]  # each with its question

_FEWEST_SITUATIONS = 30  # that differ; fewer could agree by chance
_PROBE_ROUNDS = 100
_MOST_DECISIONS = 2000


class Twins:
    """Finds the students who made every decision just as a built-in player would.

    Comparing play finds a copy however it was reworded, and in any language. But agreeing is
    evidence only where the matches gave the two a chance to differ.
    """

    def __init__(self, store: Store, game: Game) -> None:
        self._store = store
        self._game = game
        self._varied = cache(self._questions_answered_variously)

    def flags(self, player: str) -> Iterator[Note]:
        comparison = _Comparison(self._game)
        for row in list(self._store.seats(player)):
            if not comparison.settled:
                comparison.follow(self._store, row)
        if len(comparison.situations) < _FEWEST_SITUATIONS:
            return
        for twin in comparison.suspects:
            if self._varied(twin) <= _varied(comparison.answers):
                wording = "played exactly as builtin:{twin} in all {n:count decision} compared"
                yield Note.of("plays_as_builtin", wording, twin=twin, n=comparison.decisions)
                return

    def _questions_answered_variously(self, builtin: str) -> set[str]:
        """The questions to which a built-in player gives several answers, against random rivals."""
        game, setup, random = self._game, self._store.league().terms.setup, Random(0)
        setup = replace(setup, rounds=min(setup.rounds, _PROBE_ROUNDS))
        players: dict[int, Strategy] = {1: classes_of(game)[builtin]}
        players |= {n: lambda ask: ask.legal.sample(random) for n in range(2, setup.seats + 1)}
        answers: Answers = set()

        def watch(round: Round) -> None:
            moves = [step for step in round.steps if isinstance(step, Move) and step.ask.seat == 1]
            answers.update((move.ask.name, repr(move.answer)) for move in moves)

        table = new_table(game, setup, "probe")
        Referee(game, table, in_process(game, setup, players), watch=watch).run()
        return _varied(answers)


def _varied(answers: Answers) -> set[str]:
    return {name for name, kinds in Counter(name for name, _ in answers).items() if kinds > 1}


class _Comparison:
    def __init__(self, game: Game) -> None:
        self._game = game
        self.suspects = list(classes_of(game))  # a staff file is run only in the sandbox
        self.decisions = 0
        self.situations: set[int] = set()  # a question, with the events since the one before
        self.answers: Answers = set()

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
            n: Seats(in_process(game, terms.setup, {row.seat: classes_of(game)[n]}))
            for n in self.suspects
        }

        heard: list[Tell] = []

        def watch(round: Round) -> None:
            for step in round.steps:
                if isinstance(step, Tell):
                    if step.reaches(row.seat):
                        heard.append(step)
                    for name in self.suspects:
                        twins[name].tell(step)
                elif step.ask.seat == row.seat:
                    self.decisions += 1
                    self.situations.add(hash(repr([heard, step.ask.name, step.ask.view])))
                    self.answers.add((step.ask.name, repr(step.answer)))
                    heard.clear()
                    self.suspects = [n for n in self.suspects if _agrees(twins[n], step)]
            if self.settled:
                raise Enough

        with contextlib.suppress(Enough):
            replay(result, terms, game, watch)


def _agrees(twin: Seats, move: Move) -> bool:
    try:
        return bool(twin.playing[move.ask.seat].answer(move.ask) == as_sent(move.answer))
    except PlayerError:
        return False
