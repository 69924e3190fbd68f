"""The main loop of an engine's process, which lasts for one match.

Its folder is a copy of the plugin and its handout. Being fresh, it has no state from any other
match, and its modules can keep their real names.
"""

from __future__ import annotations

import dataclasses
import importlib.util
import logging
import math
import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NoReturn

from cutcard.core import Cards, Grid, Setup, Stack, Table, Text
from cutcard.core.faults import FaultKind, Reason
from cutcard.core.paths import inner_path, module_names
from cutcard.core.picture import Thing
from cutcard.core.seeds import derive
from cutcard.core.text import one_line, printable
from cutcard.sdk._host import forget_modules
from cutcard.sdk._seeding import Seeder

from .game import HostedGame, listed, programs_of
from .line import Line, Unanswered, trace_of
from .seats import EngineSeat
from .stand_ins import Unfit
from .starter import Starter

_MOST_FRAMES = 5000  # in a round
_LONGEST_TEXT = 20_000


class HostedTable(Table):
    def __init__(self, setup: Setup, rules: Any, deal: str, line: Line) -> None:
        super().__init__(setup, rules, deal)
        self._line = line
        self._frames = 0

    def begin_round(self) -> int:
        self._frames = 0
        return super().begin_round()

    def show(self, thing: object, caption: str = "") -> None:
        """Add a frame to the replay."""
        self._frames += 1
        if self._frames <= _MOST_FRAMES:
            several = isinstance(thing, list) and thing and all(isinstance(x, Thing) for x in thing)
            things = map(_plain, thing if isinstance(thing, list) and several else [thing])
            written = [(type(each).__name__, dataclasses.asdict(each)) for each in things]
            self._line.exchange("show", {"caption": one_line(str(caption), 500), "things": written})


def _plain(thing: object) -> Thing:
    """With nothing in it but text and numbers."""
    match thing:
        case Grid(rows, marked, style, labels):
            cells = [[_text(cell) for cell in row] for row in rows]
            labels = labels and ([*map(_text, labels[0])], [*map(_text, labels[1])])
            return Grid(cells, [(int(r), int(c)) for r, c in marked], style, labels)
        case Cards(cards, label):
            return Cards([None if card is None else _text(card) for card in cards], _text(label))
        case Stack(amount, label):
            return Stack(float(amount), _text(label))
    return Text(_text(thing.text if isinstance(thing, Text) else thing))


def _text(value: object) -> str:
    return "" if value is None else printable(str(value))[:_LONGEST_TEXT]


def main(arguments: list[str]) -> NoReturn:
    line = Line()
    start, seeder = line.receive(), Seeder()
    try:
        seeder.seed(_seed(start["deal"], 0))
        game = _load(start, line)
        # Only now, so that an engine's own settings come first.
        logging.basicConfig(level=logging.INFO, format="%(message)s")
        setup = Setup(**start["setup"])
        table = HostedTable(setup, game.Rules(**setup.rules), start["deal"], line)
        seats = [EngineSeat(number, line) for number in table.seats]
        while True:
            seeder.seed(_seed(start["deal"], table.begin_round()))
            scores = _play_round(game, table, seats, line)
            for seat, score in zip(table.seats, scores, strict=True):
                table.pay(seat, score)
            line.exchange("end", scores)
    except BaseException as error:
        line.fail(trace_of(error))


def _seed(deal: str, round: int) -> int:
    """Far too long for a player to find by trying each one against what it has seen."""
    return int(derive(deal, "engine", round), 16)


def _load(start: Mapping[str, Any], line: Line) -> HostedGame:
    home = os.getcwd()
    handout = os.path.join(home, *start["handout"].split("/"))
    os.makedirs(handout, exist_ok=True)
    os.chdir(handout)
    sys.path[:0] = [handout, home]
    sys.argv = [start["plugin"]]
    forget_modules(module_names(x.as_posix() for x in Path().rglob("*.py")))
    spec = importlib.util.spec_from_file_location(
        "cutcard_plugin", os.path.join(home, start["plugin"])
    )
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    named = next(each for each in module.cutcard_games() if each.name == start["game"])
    game: HostedGame = named.with_rules(start["setup"]["rules"])
    entry = None if programs_of(game) else game.entry and inner_path(game.entry)
    line.handout, line.has_programs = handout + os.sep, bool(programs_of(game))
    line.starter = Starter(Path(handout), entry or "")
    line.set_returns(listed(game.returns))
    return game


def _play_round(game: HostedGame, table: Table, seats: list[EngineSeat], line: Line) -> list[float]:
    try:
        scores: Any = game.run(table, list(seats))
    except BaseException as error:
        _blame_a_seat(error, game, seats, line)
        raise
    try:
        scores = [scores[seat] for seat in table.seats] if isinstance(scores, dict) else scores
        numbers = [float(each) for each in scores]
    except (TypeError, ValueError, KeyError):
        numbers = []
    if len(numbers) != len(seats) or not all(map(math.isfinite, numbers)):
        line.fail(f"`run` must give a number for each seat, not {one_line(repr(scores))}")
    return numbers


def _blame_a_seat(
    error: BaseException, game: HostedGame, seats: list[EngineSeat], line: Line
) -> None:
    """It returns only if the error is the game's own."""
    is_illegal = isinstance(error, listed(game.illegal))
    for cause in _causes(error):
        if isinstance(cause, Unanswered):
            line.expel(cause.asked.seat, FaultKind.INVALID_MOVE, Reason.NO_ANSWER, cause.asked)
        if isinstance(cause, Unfit):
            _check_returns(seats[cause.seat - 1], line)
            if cause.lacking and line.starter.never_heard_of(cause.lacking):
                line.fail(f"{trace_of(error)}\nThe handout never mentions {cause.lacking} either.")
            line.expel(cause.seat, FaultKind.INVALID_MOVE, Reason.REFUSED, text=str(cause))
    if is_illegal and line.last_move:
        seat = seats[line.last_move.seat - 1]
        _check_returns(seat, line)
        seat.expel(": ".join(filter(None, [type(error).__name__, str(error)])))


def _causes(error: BaseException) -> Iterator[BaseException]:
    """An error that was handled, and only came before this one, is not its cause."""
    yield error
    if error.__cause__:
        yield from _causes(error.__cause__)


def _check_returns(seat: EngineSeat, line: Line) -> None:
    if seat.unlisted:
        name = seat.unlisted.__name__
        line.fail(
            f"a player answered with the handout's {name}, which the game then refused. "
            f"If that is a fair answer, add {name} to `returns`"
        )
