"""An engine's end of the protocol that `match/engine.py` describes."""

import math
import os
import re
import threading
import traceback
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import orjson

from cutcard.core.faults import FaultKind, Reason
from cutcard.core.text import one_line, printable
from cutcard.match.hosted.answers import AnswerReader
from cutcard.match.hosted.game import NoAnswer
from cutcard.sandbox.readable import PACKAGE
from cutcard.sdk._host import take_pipes, write_all

from .handout import Handout
from .stand_ins import Remote

_NOT_THE_TEACHERS = re.compile(rf"^{re.escape(PACKAGE)}|^<frozen|\b(_pytest|pluggy|importlib)\b")
_BULKY = 2**15  # bytes of a call, below which it takes no time to speak of
_SECONDS_A_BYTE = 2e-7  # to unpickle the slowest sort


@dataclass(slots=True)
class Request:
    """One thing that the engine wants of a player."""

    seat: int
    name: str
    order: dict[str, Any]  # what the player's process is sent
    is_move: bool  # and not a look at an attribute, or the like
    arguments: Callable[[], str] = str  # in words
    makers: Sequence[dict[str, Any]] = ()  # the earlier orders that made its objects


class Unanswered(NoAnswer):
    def __init__(self, request: Request) -> None:
        super().__init__(f"seat {request.seat} gave no answer to {request.name}")
        self.request = request


class Channel:
    def __init__(self) -> None:
        self._requests, self._replies = take_pipes()
        self.start = self.receive()
        self.handout = Handout(self.start["handout"], self.start.get("entry") or "")
        self._describing = False
        self.turn = threading.RLock()
        self.last_moves: dict[int, Request] = {}  # by seat
        self.passed_on: defaultdict[int, set[Remote]] = defaultdict(set)  # by the rival that got it
        self.readers: dict[int, AnswerReader] = {}  # by seat
        self._sent_much: set[int] = set()  # the seats that have had a bulky call

    def receive(self) -> Any:
        if not (message := self._requests.readline()):
            os._exit(0)
        return orjson.loads(message)

    def exchange(self, *message: object) -> Any:
        with self.turn:
            write_all(self._replies, orjson.dumps(message) + b"\n")
            return self.receive()

    def note_call(self, seat: int, order: dict[str, Any], size: int, rivals: list[Remote]) -> None:
        """What a rival has put in the arguments must not cost this seat its time."""
        self.passed_on[seat].update(rivals)
        if size > _BULKY:
            self._sent_much.add(seat)
            if self.bulky_rivals(seat):
                order["spare"] = size * _SECONDS_A_BYTE

    def bulky_rivals(self, seat: int) -> list[int]:
        """Those whose answers are far larger than its own, and may have filled its calls."""
        most = max(10 * self.readers[seat].weight, _BULKY) if seat in self._sent_much else math.inf
        return [rival for rival, reader in self.readers.items() if reader.weight > most]

    def ask(self, request: Request) -> str:
        if self._describing:
            raise RuntimeError("a player cannot be asked anything just now")
        with self.turn:
            reply = self.exchange("call", request.seat, request.name, request.order)
            while reply[0] == "explain":
                self._check_blame(request, reply[1])
                reply = self.exchange("explained", self._facts(request))
        if request.is_move:
            self.last_moves[request.seat] = request
        if reply[1] is None:
            raise self.unanswered(request, reply[2])
        answer: str = reply[1]
        return answer

    def _check_blame(self, request: Request, fault: dict[str, str]) -> None:
        """It returns only if the player's failure is its own."""
        self._check_passed_on(request.seat)
        seat, rivals = request.seat, self.bulky_rivals(request.seat)
        if rivals and fault.get("type") in (None, "MemoryError"):
            why = f"seat {seat} ran short of time or memory after seat {rivals[0]}'s bulky answers"
            self.fail(f"{why}. Have `run` pass on only what a move needs", [seat, *rivals])
        if error := self.handout.starter_fails_alike([*request.makers, request.order], fault):
            why = f"{request.name} fails in the same way with the handout's starter:\n{error}"
            self.fail(why, [seat])

    def _check_passed_on(self, seat: int) -> None:
        """Keep one player's odd answer from counting as its rival's fault.

        An engine may accept a move that is a stand-in, and tell the rival, which gets an inert
        object and fails on it. Agents go to rivals too, inside boards, but nobody needs those.
        """
        answers = [x for x in self.passed_on[seat] if x.is_answer]
        if unreadable := [x for x in answers if x.poses or not x.is_agent]:
            first = min(unreadable, key=lambda each: (each.owner.number, each.number))
            self.fail(
                f"seat {seat} failed after it was sent an answer of seat {first.owner.number}'s "
                f"that it cannot read, an object of class {first.cls.__name__}. Have `run` turn "
                "each answer into a plain value, or expel a seat that gives anything else",
                [seat, first.owner.number],  # it may have failed on purpose, in a lost game
            )

    def unanswered(self, request: Request, failure: dict[str, Any]) -> BaseException:
        return Unanswered(request)

    def expel(
        self, seat: int, reason: Reason, request: Request | None = None, **facts: str
    ) -> NoReturn:
        self._check_passed_on(seat)
        facts = {name: one_line(text, 1000) for name, text in facts.items()}
        facts |= self._facts(request or self.last_moves.get(seat))
        self.exchange("expel", seat, FaultKind.INVALID_MOVE, reason, facts)
        self.after_expulsion()

    def after_expulsion(self) -> NoReturn:
        os._exit(0)

    def fail(self, why: str, suspects: Sequence[int] = ()) -> NoReturn:
        """The mistake is the teacher's, unless it was the doing of one of these seats."""
        self.exchange("fail", printable(self.handout.without_home(why)), *filter(None, [suspects]))
        os._exit(0)

    def _facts(self, request: Request | None) -> dict[str, str]:
        if request is None:
            return {"method": "start-up"}
        self._describing = True
        try:
            return {"method": request.name, "view": request.arguments()}
        finally:
            self._describing = False


def trace_of(error: BaseException) -> str:
    """Through the teacher's own files."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [each for each in frames if not _NOT_THE_TEACHERS.search(each.filename)]
    lines = [*traceback.format_list(theirs[-8:]), *traceback.format_exception_only(error)]
    return "".join(lines).rstrip()
