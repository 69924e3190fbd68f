"""A hosted game's engine, as the referee sees it: a process whose messages become steps."""

from __future__ import annotations

import base64
import dataclasses
import zlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import orjson

from cutcard.core import Ask, Table
from cutcard.core.faults import PlayerError, Reason
from cutcard.core.moves import MoveLog
from cutcard.core.paths import inner_path
from cutcard.core.text import duration

from .hosted.record import ANYTHING, Steps, step_of
from .room import Room
from .trusted import Trusted

_MOST_KEPT, _MOST_PACKED = 2**24, 2**18  # bytes of a seat's calls, for an appeal
_MANY_CALLS, _A_MOMENT = 2000, 0.0005


@dataclass(slots=True)
class Call(Ask):
    """A question whose real content goes past the referee, which records only a summary."""

    order: dict[str, Any]
    explain: Callable[[PlayerError], PlayerError] = lambda error: error
    reply: str | None = None


class Engine:
    def __init__(self, room: Room, moves: MoveLog) -> None:
        self._room, self._moves = room, moves
        plugin = next(each for each in room.spec.terms.plugins if room.game.name in each.games)
        self._plugin, title = f"{plugin.name}.py", f"the game {room.game.name}"
        self._process = Trusted(room, plugin.bundle, "cutcard.match.hosted.engine", title)
        self._calls: dict[int, list[tuple[str, Any]]] = {}  # by seat
        self._moves_asked: Counter[int] = Counter()  # by seat
        self._asked = 0  # the seat whose answer is awaited

    def round(self, table: Table) -> Steps:
        message = self._process.exchange(["go"] if table.round > 1 else self._start())
        while message[0] != "end":
            if message[0] == "call":
                call = self._call(*message[1:])
                yield call
                reply: list[Any] = ["reply", call.reply]
            else:
                self._moves.add(message)
                yield step_of(message)
                reply = ["go"]
            if table.expelled:
                break
            message = self._process.exchange(reply)
        for note in self._last_notes(table):
            self._moves.add(note)
            yield step_of(note)
        scores = None if table.expelled else message[1]
        self._moves.add(["end", scores])
        return scores

    def close(self) -> None:
        self._process.close()

    def _start(self) -> dict[str, Any]:
        room, terms = self._room, self._room.spec.terms
        return {
            "plugin": self._plugin,
            "game": room.game.name,
            "handout": inner_path(room.game.handout) if room.game.handout else "no handout",
            "setup": dataclasses.asdict(terms.setup),
            "deal": room.spec.deal,
        }

    def _call(self, seat: int, name: str, order: dict[str, Any]) -> Call:
        self._moves.add(("call", seat, name))
        self._asked = seat
        # Not the items of an answer, since it is the player who can make those endless.
        self._moves_asked[seat] += not name.startswith("__")
        if self._process.received < _MOST_KEPT:
            self._calls.setdefault(seat, []).append((name, order))
        return Call(seat, name, {}, ANYTHING, None, order, self._explain)

    def _explain(self, error: PlayerError) -> PlayerError:
        """Add the call's arguments, unless it is the teacher who is to blame."""
        calls, many = self._moves_asked[self._asked], self._room.limits.match / _A_MOMENT
        if error.reason == Reason.MATCH_TIME and calls > max(many, _MANY_CALLS):
            raise self._process.failure(
                f"it made so many quick calls that a player's {duration(self._room.limits.match)} "
                "ran out. If the game does end, raise `limits.match`"
            )
        _, facts = self._process.exchange(["explain", error.facts])
        return type(error)(error.kind, error.reason, **error.facts | facts)

    def _last_notes(self, table: Table) -> list[list[Any]]:
        """The round's log, and all that an expelled seat was sent, so that it can be sent again."""
        printed = self._process.printed()
        notes: list[list[Any]] = [["log", {"text": printed}]] if printed else []
        for seat in sorted(table.expelled) if self._process.received < _MOST_KEPT else ():
            packed = zlib.compress(orjson.dumps(self._calls.get(seat, [])), 1)
            if len(packed) < _MOST_PACKED:
                notes.append(["calls", {"seat": seat, "packed": base64.b64encode(packed).decode()}])
        return notes


def calls_in(note: dict[str, Any]) -> list[Call]:
    calls = orjson.loads(zlib.decompress(base64.b64decode(note["packed"])))
    return [Call(note["seat"], name, {}, ANYTHING, None, order) for name, order in calls]
