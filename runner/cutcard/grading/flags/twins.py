"""Submissions that play just as a built-in player does."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from random import Random

from cutcard.core import Game, Move, Round, Tell
from cutcard.core.faults import PlayerError
from cutcard.core.game import classes_of
from cutcard.core.in_process import Strategy, in_process
from cutcard.core.referee import Referee, Seats, new_table
from cutcard.core.steps import as_sent
from cutcard.core.text import Note
from cutcard.match.play import Enough, replay
from cutcard.store.store import SeatRow, Store

Answers = set[tuple[str, str]]  # each with its question

_FEWEST_SITUATIONS = 30  # that differ; fewer could agree by chance
_PROBE_ROUNDS = 100
_MOST_DECISIONS = 2000


def twins(ids: list[str], game: Game, store: Store) -> Iterator[Note]:
    """A flag for each student who made every decision just as a built-in player would.

    Comparing play finds a copy however it was reworded, and in any language. But agreeing is
    evidence only where the matches gave the two a chance to differ.
    """
    varied_by = cache(partial(_questions_answered_variously, game, store))
    for id_ in ids:
        seen = _Comparison(game)
        for row in list(store.seats(id_)):
            if not seen.settled:
                seen.follow(store, row)
        for twin in seen.suspects if len(seen.situations) >= _FEWEST_SITUATIONS else ():
            if varied_by(twin) <= _varied(seen.answers):
                yield Note.of("plays_as_builtin", twin=twin, n=seen.decisions).about(id_)
                break


def _questions_answered_variously(game: Game, store: Store, builtin: str) -> set[str]:
    """The questions to which a built-in player gives several answers, against random rivals."""
    setup, random = store.league().terms.setup, Random(0)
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
        game, builtins = self._game, classes_of(self._game)
        seating = {name: {row.seat: builtins[name]} for name in self.suspects}
        seats = {name: Seats(in_process(game, terms.setup, seating[name])) for name in seating}
        heard: list[Tell] = []

        def watch(round: Round) -> None:
            for step in round.steps:
                if isinstance(step, Tell):
                    if step.reaches(row.seat):
                        heard.append(step)
                    for name in self.suspects:
                        seats[name].tell(step)
                elif step.ask.seat == row.seat:
                    self.decisions += 1
                    self.situations.add(hash(repr([heard, step.ask.name, step.ask.view])))
                    self.answers.add((step.ask.name, repr(step.answer)))
                    heard.clear()
                    self.suspects = [n for n in self.suspects if _agrees(seats[n], step)]
            if self.settled:
                raise Enough

        with contextlib.suppress(Enough):
            replay(result, terms, game, watch)


def _agrees(twin: Seats, move: Move) -> bool:
    try:
        return bool(twin.playing[move.ask.seat].answer(move.ask) == as_sent(move.answer))
    except PlayerError:
        return False
