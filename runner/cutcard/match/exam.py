"""Put a teacher's tests to one submission. Each test gets a fresh seat, so it fails alone."""

from __future__ import annotations

import contextlib
import dataclasses
from dataclasses import dataclass, replace
from typing import Any

import orjson

from cutcard.core.faults import FaultKind, PlayerError, Reason
from cutcard.core.moves import MoveLog, read_moves

from .engine import Call
from .hosted.record import ANYTHING
from .hosted.verdicts import Verdict
from .hosted_seats import ProgramSeat, PythonSeat
from .room import Room
from .seat import ProcessSeat
from .spec import Exam
from .trusted import Trusted


@dataclass(frozen=True)
class Outcome:
    """Of one test."""

    name: str  # with its parameters, which may give the answer away
    points: float
    verdict: Verdict
    why: str = ""  # the failed assertion, or the error
    fault: str = ""  # the student's, in full
    cause: str = ""  # the same, without what the student was given
    doubt: str = ""  # why the test may be wrong, if nobody passes it


def outcomes_in(record: bytes) -> list[Outcome]:
    fields: Any = read_moves(record)
    return [Outcome(**each | {"verdict": Verdict(each["verdict"])}) for each in fields]


def sit_exam(room: Room, exam: Exam) -> bytes:
    """Gives the record of the outcomes. With nobody in the seat, the tests are only listed."""
    record, title = MoveLog(), f"the test file {exam.file}"
    with contextlib.closing(
        Trusted(room, exam.snapshot, "cutcard.match.hosted.exam", title)
    ) as tests:
        start = {"file": exam.file, "deal": room.spec.deal, "run": bool(room.spec.seats)}
        message = tests.exchange(start | {"returns": exam.returns})
        while message[0] != "end":
            with contextlib.closing(_Candidate(room, tests)) as candidate:
                while message[0] != "outcome":
                    message = tests.exchange(candidate.reply_to(message))
            record.add(dataclasses.asdict(candidate.judged(Outcome(**message[1]))))
            message = tests.exchange(["go"])
    return record.close()


def _lacks_the_name(error: PlayerError) -> bool:
    """Whether the very module, class or function that the test named is not there."""
    lacks_module = error.facts.get("type") == "ModuleNotFoundError" and "quote" not in error.facts
    return lacks_module or error.reason == Reason.NO_PLAYER


class _Candidate:
    """The student's code, for the length of one test. It starts only if the test calls it."""

    def __init__(self, room: Room, tests: Trusted) -> None:
        self._room, self._tests = room, tests
        self._seat: ProcessSeat | None = None
        self._error: PlayerError | None = None
        self._is_out = False  # and so the test has failed, whatever it goes on to do

    def reply_to(self, message: list[Any]) -> list[Any]:
        """A failed call gets no answer, but what `_ExamLine.unanswered` needs to know of it."""
        if message[0] == "expel":
            _, _, kind, reason, facts = message
            self._fail(PlayerError(FaultKind(kind), Reason(reason), **facts), for_good=True)
            return ["go"]
        if self._is_out:
            return ["reply", None, {}]
        _, _, name, order = message
        call = Call(1, name, {}, ANYTHING, None, self._completed(order), self._explain)
        try:
            self._seated(is_program="call" not in order and "import" not in order).answer(call)
        except PlayerError as error:
            raised = self._expectable(error) if "call" in order else None
            self._fail(error, for_good=not raised)
            return ["reply", None, raised or {"lacks": _lacks_the_name(error)}]
        return ["reply", call.reply]

    def judged(self, outcome: Outcome) -> Outcome:
        if not self._error or not (self._is_out or outcome.verdict == Verdict.FAULT):
            return outcome
        fault = self._error.at(0, 0)
        words = fault.describe(for_student=True)
        return replace(outcome, verdict=Verdict.FAULT, why="", fault=words, cause=fault.cause)

    def close(self) -> None:
        if self._seat:
            self._seat.leave()

    def _expectable(self, error: PlayerError) -> dict[str, Any] | None:
        """An ordinary exception, which may be just what the test wants."""
        raised = self._seat.raised if isinstance(self._seat, PythonSeat) else None
        is_ordinary = error.kind in (FaultKind.EXCEPTION, FaultKind.LOAD)
        if raised and is_ordinary and error.reason == Reason.RAISED:
            return {"classes": raised.classes or [raised.type], "message": raised.message}
        return None

    def _fail(self, error: PlayerError, for_good: bool) -> None:
        if not self._is_out:
            self._error, self._is_out = error, for_good
        if for_good:
            self.close()
            self._seat = None

    def _explain(self, error: PlayerError) -> PlayerError:
        facts = self._tests.exchange(["explain", {}])[1]
        return PlayerError(error.kind, error.reason, **error.facts | facts)

    def _completed(self, order: dict[str, Any]) -> dict[str, Any]:
        if "player" not in order:
            return order
        program = self._room.spec.seats[0].program
        if program.hosted or not program.python:
            raise self._tests.failure("`student.player` needs a Python player with a base class")
        return order | {"player": [program.arguments, orjson.loads(self._room.greeting(1))]}

    def _seated(self, is_program: bool) -> ProcessSeat:
        if self._seat is None:
            self._seat = (ProgramSeat if is_program else PythonSeat)(1, self._own_room(is_program))
            self._seat.call_referee = lambda: None  # a breach shows at its next call
            self._seat.start()
        if is_program != isinstance(self._seat, ProgramSeat):
            raise self._tests.failure("one test cannot both call a student's code and run it")
        return self._seat

    def _own_room(self, is_program: bool) -> Room:
        """One in which the submission is what the test needs, and no fault is forgiven."""
        room = self._room
        [entrant] = room.spec.seats
        program = entrant.program
        sources = [word for word in program.arguments if word.endswith(".py")]
        if is_program and (program.python or not program.hosted):
            raise self._tests.failure("to run a program, the game's `entry` must list Programs")
        if not is_program and not program.python and not sources:
            raise self._tests.failure("it calls Python, and this submission is not in Python")
        if not is_program and not (program.python and program.hosted):
            entry = sources[-1] if sources else ""
            program = replace(program, arguments=("", "", "", entry), python=True)
        terms = replace(room.spec.terms, on_timeout="expel", on_exception="expel")
        spec = replace(room.spec, terms=terms, seats=(replace(entrant, program=program),))
        return Room(spec, room.game, room.sandbox, room.snapshots, None)
