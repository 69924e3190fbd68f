"""The engine of a hosted game, which lasts for one match.

Its folder is a copy of the plugin and its handout. Being fresh, it has no state from any other
match, and its modules can keep their real names.
"""

import dataclasses
import importlib.util
import logging
import math
import os
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from cutcard.core import Cards, Grid, Setup, Stack, Table, Text
from cutcard.core.faults import Reason
from cutcard.core.picture import Thing
from cutcard.core.text import one_line, printable, worded
from cutcard.match.hosted.game import HostedGame, listed

from .channel import Channel, Handout, Unanswered, trace_of
from .seats import EngineSeat
from .stand_ins import Unfit

_MOST_FRAMES = 5000  # in a round
_LONGEST_TEXT = 20_000


class HostedTable(Table):
    def __init__(self, setup: Setup, rules: Any, deal: str, channel: Channel) -> None:
        super().__init__(setup, rules, deal)
        self._channel = channel
        self._frames: Counter[int] = Counter()  # by round

    def show(self, thing: object, caption: str = "") -> None:
        """Add a frame to the replay."""
        self._frames[self.round] += 1
        if self._frames[self.round] <= _MOST_FRAMES:
            several = isinstance(thing, list) and thing and all(isinstance(x, Thing) for x in thing)
            things = map(_plain, thing if isinstance(thing, list) and several else [thing])
            written = [(type(each).__name__, dataclasses.asdict(each)) for each in things]
            frame = {"caption": one_line(str(caption), 500), "things": written}
            self._channel.exchange("show", frame)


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


def main(arguments: list[str], new_seat: Callable[[int, Channel], Any] = EngineSeat) -> NoReturn:
    channel = Channel()
    start = channel.start
    try:
        channel.seed("engine", 0)
        game = _load(start, channel.handout)
        # Only now, so that an engine's own settings come first.
        logging.basicConfig(level=logging.INFO, format="%(message)s")
        setup = Setup(**start["setup"])
        table = HostedTable(setup, game.Rules(**setup.rules), start["deal"], channel)
        seats = [new_seat(number, channel) for number in table.seats]
        while True:
            channel.seed("engine", table.begin_round())
            scores = _play_round(game, table, seats)
            for seat, score in zip(table.seats, scores, strict=True):
                table.pay(seat, score)
            channel.exchange("end", scores)
    except BaseException as error:
        channel.fail(trace_of(error))


def _load(start: Mapping[str, Any], handout: Handout) -> HostedGame:
    sys.path.insert(1, os.getcwd())
    sys.argv = [start["plugin"]]
    plugin = os.path.abspath(start["plugin"])
    os.chdir(handout.folder)
    spec = importlib.util.spec_from_file_location("cutcard_plugin", plugin)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    named = next(each for each in module.cutcard_games() if each.name == start["game"])
    game: HostedGame = named.with_rules(start["setup"]["rules"])
    handout.add_returns(listed(game.returns))
    handout.lends = listed(game.lends)
    return game


def _play_round(game: HostedGame, table: Table, seats: list[EngineSeat]) -> list[float]:
    try:
        scores: Any = game.run(table, list(seats))
    except BaseException as error:
        _blame_a_seat(error, game, seats)
        raise
    try:
        scores = [scores[seat] for seat in table.seats] if isinstance(scores, dict) else scores
        numbers = [float(each) for each in scores]
    except (TypeError, ValueError, KeyError):
        numbers = []
    if len(numbers) != len(seats) or not all(map(math.isfinite, numbers)):
        why = f"`run` must give a number for each seat, not {one_line(repr(scores))}"
        seats[0].channel.fail(why)
    return numbers


def _blame_a_seat(error: BaseException, game: HostedGame, seats: list[EngineSeat]) -> None:
    """It returns only if the error is the game's own."""
    channel, handout = seats[0].channel, seats[0].handout
    causes = [error]  # and not one that was handled, and only came before it
    for cause in causes:  # which grows as it goes
        if cause.__cause__ and cause.__cause__ not in causes:
            causes.append(cause.__cause__)
        if isinstance(cause, Unanswered):
            channel.expel(cause.request.seat, Reason.NO_ANSWER, cause.request)
        if isinstance(cause, Unfit):
            _check_returns(seats[cause.seat - 1])
            if cause.lacking and handout.starters_functions and not handout.mentions(cause.lacking):
                hint = f"The handout never mentions {cause.lacking} either."
                channel.fail(f"{trace_of(error)}\n{hint}")
            channel.expel(cause.seat, Reason.REFUSED, text=str(cause))
    if isinstance(error, listed(game.illegal)) and channel.last_moves:
        for seat in seats:
            _check_returns(seat)
        why = one_line(": ".join(filter(None, [type(error).__name__, str(error)])), 1000)
        raised = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{type(error).__name__} {os.path.basename(raised.filename)}:{raised.lineno}"
        facts = {str(x.number): channel._facts(channel.last_moves.get(x.number)) for x in seats}
        channel.exchange("refuse", why, place, facts)


def _check_returns(seat: EngineSeat) -> None:
    if seat.unlisted:
        seat.channel.fail(worded("unlisted_in_a_game", name=seat.unlisted.__name__))
