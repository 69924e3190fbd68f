"""Turn the messages of a hosted game's engine into steps, and record them for the replay."""

import base64
import dataclasses
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import orjson

from cutcard.core import Table
from cutcard.core.faults import PlayerError, Reason
from cutcard.core.moves import read_moves
from cutcard.core.paths import inner_path
from cutcard.core.steps import Step
from cutcard.core.text import duration
from cutcard.match.engine import Call, Engine, python_engine
from cutcard.match.live import LiveMatch

from .game import programs_of
from .record import End, step_of

_MOST_KEPT, _MOST_PACKED = 2**24, 2**18  # bytes of a seat's calls, for an appeal
_MANY_CALLS, _A_MOMENT = 2000, 0.0005


def start_of(match: LiveMatch) -> dict[str, Any]:
    """What its engine is told first."""
    game, spec = match.game, match.spec
    return {
        "plugin": f"{spec.terms.game_plugins[0].name}.py",
        "game": game.name,
        "handout": inner_path(game.handout) if game.handout else "no handout",
        "entry": inner_path(game.entry) if game.entry and not programs_of(game) else "",
        "setup": dataclasses.asdict(spec.terms.setup),
        "deal": spec.deal,
    }


class Recorder:
    def __init__(self, match: LiveMatch) -> None:
        self._match, game = match, match.game
        self._calls_python = not programs_of(game)
        self._calls: defaultdict[int, list[tuple[str, Any]]] = defaultdict(list)  # by seat
        self._moves_asked: Counter[int] = Counter()  # by seat
        self._asked = 0  # the seat whose answer is awaited
        command = python_engine("run_game", match.spec.terms.game_plugins[0].snapshot, match)
        self.engine = Engine(command, f"the game {game.name}", match)

    def steps(self, table: Table) -> Iterator[Step | End]:
        for message in self.engine.messages(start_of(self._match)):
            scores = None
            if isinstance(message, Call):
                yield self._recorded_call(message)
            elif message[0] == "end":
                scores = message[1]
            else:
                yield self._recorded(message)
            if scores or table.expelled:
                yield from map(self._recorded, [*self._last_entries(table), ["end", scores]])

    def _recorded(self, entry: list[Any]) -> Step | End:
        self._match.moves.add(entry)
        return step_of(entry)

    def _recorded_call(self, call: Call) -> Call:
        if call.is_for_python != self._calls_python:
            raise self.engine.failure(
                "seat.call is for a Python `entry`, and this one lists Programs"
                if call.is_for_python
                else f"seat.{call.name} needs an `entry` that lists Programs"
            )
        self._match.moves.add(("call", call.seat, call.name))
        self._asked, call.explain = call.seat, self._explain
        # Not the items of an answer, since it is the player who can make those endless.
        self._moves_asked[call.seat] += not call.name.startswith("__")
        if self.engine.received < _MOST_KEPT:
            self._calls[call.seat].append((call.name, call.order))
        return call

    def _explain(self, error: PlayerError) -> PlayerError:
        calls, limit = self._moves_asked[self._asked], self._match.limits.match
        if error.reason == Reason.MATCH_TIME and calls > max(limit / _A_MOMENT, _MANY_CALLS):
            raise self.engine.failure(
                f"it made so many quick calls that a player's {duration(limit)} "
                "ran out. If the game does end, raise `limits.match`"
            )
        return self.engine.explain(error)

    def _last_entries(self, table: Table) -> Iterator[list[Any]]:
        """The round's log, and all that an expelled seat was sent, so that it can be sent again."""
        if printed := self.engine.printed():
            yield ["log", {"text": printed}]
        for seat in sorted(table.expelled) if self.engine.received < _MOST_KEPT else ():
            packed = zlib.compress(orjson.dumps(self._calls[seat]), 1)
            if len(packed) < _MOST_PACKED:
                yield ["calls", {"seat": seat, "packed": base64.b64encode(packed).decode()}]


def recorded_calls(moves: bytes, seat: int) -> Iterator[Call]:
    """All that an expelled seat was sent, unless that was too large to keep."""
    for entry in read_moves(moves):
        match entry:
            case ["calls", {"seat": whose, "packed": packed}] if whose == seat:
                for name, order in orjson.loads(zlib.decompress(base64.b64decode(packed))):
                    yield Call(seat, name, order)
