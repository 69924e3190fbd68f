"""Put a teacher's tests to one submission.

A test file is an engine with one seat, and each test is a round. Unlike a game it goes on after a
fault, since each test gets a fresh process and so fails alone.
"""

import contextlib
import zlib
from dataclasses import asdict, replace

import orjson

from cutcard.core.faults import FaultKind, PlayerError, Reason
from cutcard.core.steps import Expel
from cutcard.core.text import GameError

from .engine import Call, Engine, python_engine
from .hosted.record import step_of
from .hosted.seats import ProgramSeat, PythonSeat
from .live import LiveMatch
from .outcomes import Outcome, Verdict
from .spec import TestFile


def run_tests(tests: TestFile, match: LiveMatch) -> bytes:
    """Gives the record, which has the outcomes. With nobody in the seat, they are only listed.

    If the engine fails, the record has the tests that were over, and then that failure.
    """
    command = python_engine("run_tests", tests.snapshot, match)
    start = asdict(tests) | {"handout": "handout", "deal": match.spec.deal}
    outcomes = []
    engine = Engine(command, f"the test file {tests.file}", match)
    with contextlib.closing(engine), contextlib.closing(_Submission(match, engine)) as submission:
        try:
            for message in engine.messages(start | {"run": bool(match.spec.seats)}):
                if isinstance(message, Call):
                    submission.answer(message)
                elif isinstance(step := step_of(message), Expel):
                    submission.fail(step.error, for_good=True)
                elif message[1]:
                    outcomes.append(submission.end_test(Outcome(**message[1])))
                else:
                    break
        except GameError as error:
            outcomes.append(Outcome("", 0, Verdict.BROKEN, str(error)))
    return record_of(outcomes)


def record_of(outcomes: list[Outcome]) -> bytes:
    return zlib.compress(orjson.dumps(outcomes))


def outcomes_in(record: bytes) -> list[Outcome]:
    fields = orjson.loads(zlib.decompress(record))
    return [Outcome(**each | {"verdict": Verdict(each["verdict"])}) for each in fields]


class _Submission:
    """The student's code. It is started for a test only if the test calls it."""

    def __init__(self, match: LiveMatch, engine: Engine) -> None:
        self._match, self._engine = match, engine
        self._seat: PythonSeat | ProgramSeat | None = None
        self._error: PlayerError | None = None
        self._is_out = False  # and so the test has failed, whatever it goes on to do

    def answer(self, call: Call) -> None:
        if self._is_out:
            return
        program, failure = self._match.spec.seats[0].program, self._engine.failure
        if not self._seat and not call.is_for_python and (program.python or not program.hosted):
            raise failure("to run a program, the game's `entry` must list Programs")
        if "player" in call.order:
            if program.hosted or not program.python:
                raise failure("`student.player` needs a Python player with a base class")
            call.order["player"] = [program.arguments, orjson.loads(self._match.greeting(1))]
        try:
            self._seat_for(call).answer(call)
        except PlayerError as error:
            raised = self._seat.raised if isinstance(self._seat, PythonSeat) else None
            is_ordinary = error.kind in (FaultKind.EXCEPTION, FaultKind.LOAD)
            call.failure = {"lacks": _lacks_the_name(error)}
            # An ordinary exception may be just what the test wants.
            if raised and is_ordinary and error.reason == Reason.RAISED and "call" in call.order:
                call.failure = {"classes": raised.classes, "message": raised.message}
            self.fail(error, for_good="classes" not in call.failure)

    def fail(self, error: PlayerError, for_good: bool) -> None:
        if not self._is_out:
            self._error, self._is_out = error, for_good
        if for_good:
            self.close()

    def end_test(self, outcome: Outcome) -> Outcome:
        is_to_blame = self._is_out or outcome.verdict == Verdict.FAULT
        if (error := self._error) and is_to_blame and outcome.verdict != Verdict.EXCUSED:
            why = error.at(0, 0).describe(for_student=True)
            lacks = error.facts.get("type") == "ModuleNotFoundError" and not _lacks_the_name(error)
            outcome = replace(outcome, verdict=Verdict.FAULT, why=why, lacks_module=lacks)
        self._error, self._is_out = None, False
        self.close()
        return outcome

    def close(self) -> None:
        seat, self._seat = self._seat, None
        if seat:
            seat.leave()

    def _seat_for(self, call: Call) -> PythonSeat | ProgramSeat:
        if self._seat is None:
            self._seat = self._python_seat() if call.is_for_python else ProgramSeat(1, self._match)
            self._seat.start()
        if call.is_for_python != isinstance(self._seat, PythonSeat):
            raise self._engine.failure("one test cannot both call a student's code and run it")
        return self._seat

    def _python_seat(self) -> PythonSeat:
        """Whatever the game, a test calls Python as a hosted game's engine does."""
        seat = PythonSeat(1, self._match)
        program = seat.program
        sources = [word for word in program.arguments if word.endswith(".py")]
        if not program.python and not sources:
            raise self._engine.failure("it calls Python, and this submission is not in Python")
        if not (program.python and program.hosted):
            entry = sources[-1] if sources else ""
            seat.program = replace(program, arguments=("", "", "", entry), python=True)
        return seat


def _lacks_the_name(error: PlayerError) -> bool:
    """Whether the very module, class or function that the test named is not there."""
    lacks_module = error.facts.get("type") == "ModuleNotFoundError" and "quote" not in error.facts
    return lacks_module or error.reason == Reason.NO_PLAYER
