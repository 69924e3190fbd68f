"""A hosted game's engine, as the referee sees it: a process whose messages become steps."""

from __future__ import annotations

import base64
import dataclasses
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import orjson

from cutcard.core import Ask, Table
from cutcard.core.errors import GameError, RunnerError
from cutcard.core.faults import PlayerError, Reason
from cutcard.core.moves import MoveLog
from cutcard.core.paths import inner_path
from cutcard.core.text import duration, printable
from cutcard.hosting.record import ANYTHING, Steps, step_of
from cutcard.sandbox.clock import Allowance, Conversation, Ended, LineTooLong, Overrun
from cutcard.sandbox.process import Launch, Process

from .blame import describe_status
from .room import Room

_LONGEST_LINE = 2**26
_STRETCHES = 10  # how many times its longest wait an engine may use in a whole match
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
        self._process: Process | None = None
        patience = max(room.limits.match, room.limits.start)
        self._allowance = Allowance(patience, patience)
        self._used = 0.0
        self._calls: dict[int, list[tuple[str, Any]]] = {}  # by seat
        self._sent = 0
        self._asked = 0  # the seat whose answer is awaited

    def round(self, table: Table) -> Steps:
        message = self._exchange(["go"] if self._process else self._start())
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
            message = self._exchange(reply)
        for note in self._last_notes(table):
            self._moves.add(note)
            yield step_of(note)
        scores = None if table.expelled else message[1]
        self._moves.add(["end", scores])
        return scores

    def close(self) -> None:
        if self._process:
            self._process.close()

    def _start(self) -> dict[str, Any]:
        room, terms = self._room, self._room.spec.terms
        plugin = next(each for each in terms.plugins if room.game.name in each.games)
        launch = Launch(
            room.snapshots / plugin.bundle,
            (),
            room.limits.caps,
            python=True,
            main="cutcard.hosting.engine",
            preload=terms.preload,
        )
        self._process = room.sandbox.start_trusted(launch)
        self._conversation = Conversation(self._process, room.patrol, _LONGEST_LINE)
        return {
            "plugin": f"{plugin.name}.py",
            "game": room.game.name,
            "handout": inner_path(room.game.handout) if room.game.handout else "no handout",
            "setup": dataclasses.asdict(terms.setup),
            "deal": room.spec.deal,
        }

    def _call(self, seat: int, name: str, order: dict[str, Any]) -> Call:
        self._moves.add(("call", seat, name))
        self._asked = seat
        if self._sent < _MOST_KEPT:
            self._calls.setdefault(seat, []).append((name, order))
        return Call(seat, name, {}, ANYTHING, None, order, self._explain)

    def _explain(self, error: PlayerError) -> PlayerError:
        """Add the call's arguments, unless it is the teacher who is to blame."""
        calls = len(self._calls.get(self._asked, ()))
        if error.reason == Reason.MATCH_TIME and calls > max(
            _MANY_CALLS, self._room.limits.match / _A_MOMENT
        ):
            raise self._failure(
                f"it made so many quick calls that a player's {duration(self._room.limits.match)} "
                "ran out. If the game does end, raise `limits.match`"
            )
        _, facts, mistake = self._exchange(["explain", error.facts])
        if mistake:
            raise self._failure(
                f"{facts['method']} fails in the same way with the handout's starter:\n{mistake}"
            )
        return type(error)(error.kind, error.reason, **error.facts | facts)

    def _exchange(self, message: object) -> list[Any]:
        assert self._process
        conversation, patience = self._conversation, duration(self._allowance.cpu)
        try:
            line = conversation.exchange(orjson.dumps(message) + b"\n", self._allowance)
        except Overrun:
            raise self._failure(f"it went for {patience} without calling a player") from None
        except (Ended, LineTooLong):
            status = self._process.stop().status
            raise self._failure(f"its process {describe_status(status)}") from None
        self._sent += len(line)
        self._used += conversation.cpu + conversation.sleep
        if self._used > _STRETCHES * self._allowance.cpu:
            raise self._failure(f"it used more than {_STRETCHES} times {patience} in one match")
        answer: list[Any] = orjson.loads(line)
        if answer[0] == "fail":
            raise self._failure(answer[1])
        return answer

    def _failure(self, why: str) -> RunnerError:
        self._room.sandbox.check_disk()
        lines = [f"the game {self._room.game.name} failed, through no player's fault:", why]
        if printed := self._printed().splitlines()[-5:]:
            lines += ["The last that it printed:", *(f"  | {line[:200]}" for line in printed)]
        return GameError("\n".join(lines))

    def _printed(self) -> str:
        assert self._process
        self._process.catch_up_on_log()
        return printable(self._process.log.news()).replace(f"{self._process.folder}/", "")

    def _last_notes(self, table: Table) -> list[list[Any]]:
        """The round's log, and all that an expelled seat was sent, so that it can be sent again."""
        notes: list[list[Any]] = [["log", {"text": text}] for text in [self._printed()] if text]
        for seat in sorted(table.expelled) if self._sent < _MOST_KEPT else ():
            packed = zlib.compress(orjson.dumps(self._calls.get(seat, [])), 1)
            if len(packed) < _MOST_PACKED:
                notes.append(["calls", {"seat": seat, "packed": base64.b64encode(packed).decode()}])
        return notes


def calls_in(note: dict[str, Any]) -> list[Call]:
    calls = orjson.loads(zlib.decompress(base64.b64decode(note["packed"])))
    return [Call(note["seat"], name, {}, ANYTHING, None, order) for name, order in calls]
