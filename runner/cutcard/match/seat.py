"""A player's process, in its seat for the length of a match."""

import contextlib
import itertools
import os
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from cutcard.core import Ask
from cutcard.core.faults import FaultKind, PlayerError, Reason, Slip
from cutcard.core.referee import EVENTS_PER_MESSAGE, Seat, asking
from cutcard.core.text import RunnerError
from cutcard.sandbox.clock import LONGEST_LINE, Allowance, Conversation, Ended, LineTooLong, Overrun
from cutcard.sandbox.folder import Folder
from cutcard.sandbox.own_clock import OwnClock
from cutcard.sandbox.process import CannotExecute, Launch, Log, Process, over_memory

from . import blame, protocol
from .commands import launch_of
from .engine import Call
from .live import LiveMatch
from .result import Usage

# Going over a cap takes some work. Looking after every move that did some work finds the
# breach in the same round on every run, which polling alone would not.
_WORTH_A_LOOK = 0.002
_TIME_TO_LEAVE = Allowance(cpu=0.2, with_sleep=0.1)
_TIME_TO_THAW = 0.02
_KILLED = -9
_SURVIVED = (Reason.RAISED, Reason.CPU_TIME, Reason.ASLEEP)  # by a process
TROUBLE = (Overrun, Ended, LineTooLong, protocol.Raised, protocol.BadReply)


class ProcessSeat(Seat):
    longest_line = LONGEST_LINE

    def __init__(self, number: int, match: LiveMatch) -> None:
        self.name: str | None = None
        self.log = ""
        self.usage = Usage()
        self._number, self._match = number, match
        self._entrant = match.spec.seats[number - 1]
        self.program = self._entrant.program
        self._limits = limits = match.limits
        self._sandbox, self._clock = match.sandbox, OwnClock(match.clock)
        self._told = match.spec.terms.limits  # which an untimed match does not hold it to
        self._first_move = self._told.first_move or 0.0
        self._moves = 0
        self._limit = self._used = self._slept = 0.0  # of the latest move
        self._forgiven = match.spec.terms.forgiven
        self._cut_off = 0  # the last message for which its time ran out
        self._unread: list[bytes] = []  # what it had written by then
        self._proposal: list[object] = []  # the latest that is legal, if it has made one
        self._events: list[bytes] = []  # waiting to ride on the next message
        self._breach: PlayerError | None = None
        self._process: Process | None = None
        self._messages = self._memory = 0
        self._log = Log(limits.log + 200)  # of ended processes; the extra holds a notice of a cut
        self._start_cpu = self._slowest = self._total = 0.0
        self.call_referee = lambda: None  # with no referee, a breach shows at its next call
        match.watched.append(self.inspect)

    def start(self) -> None:
        self._launch()
        greeting = self._match.greeting(self._number)
        self.name, self.wanted = self._start_up(greeting, blame.STARTING, protocol.read_hello)
        self.catch_up()

    def _start_up(self, message: bytes, doing: blame.Doing, read: Callable[[bytes], Any]) -> Any:
        """An exchange that counts towards `limits.start`."""
        whole = Allowance(self._limits.start, with_sleep=self._limits.start + 1)
        before, conversation = self._start_cpu, self._conversation
        left = whole.plus(-before)
        try:
            # A hosted player may import a module just after a turn that was cut off.
            first = conversation.exchange(message, left)
            replies = map(read, itertools.chain([first], conversation.further_lines(left)))
            return next(each for each in replies if type(each) is not protocol.Aside)
        except TROUBLE as trouble:
            raise self._blame(trouble, doing, whole, before) from None
        finally:
            self._start_cpu += self._conversation.cpu
            self._pass_on_log()

    def _files(self) -> Path:
        """Its program's, if it has one that can start."""
        if fault := self._match.spec.known_faults.get(self._entrant.id):
            raise fault.error()
        if self.program.failure is not None:
            raise blame.for_failure(self.program)
        limits = self._limits
        if low := self._sandbox.ulimits_below(limits.caps, limits.start + limits.match):
            raise RunnerError(low)  # on a cluster, each machine has its own
        return self._match.snapshots / self.program.digest

    def _launch(self, folder: Folder | None = None) -> Process:
        program, files, caps = self.program, self._files(), self._limits.caps
        if FaultKind.TIMEOUT in self._forgiven:  # the SDK then has a thread of its own
            caps = replace(caps, threads=caps.threads + 1)
        if program.python:
            preload = self._match.spec.terms.preload
            launch = Launch(files, program.arguments, caps, python=True, preload=preload)
        else:
            launch = launch_of(program.arguments, files, caps)
        try:
            self._process = self._sandbox.start(replace(launch, clock=self._clock, folder=folder))
        except CannotExecute as error:
            if os.path.isabs(launch.arguments[0]) or not self._sandbox.allows_programs():
                raise RunnerError(f"could not run {launch.arguments[0]}: {error}") from None
            facts = {"command": launch.arguments[0], "why": str(error)}
            raise PlayerError(FaultKind.LOAD, Reason.CANNOT_RUN, **facts) from None
        self._conversation = Conversation(self._process, self._match.patrol, self.longest_line)
        self._conversation.may_be_cut_off = FaultKind.TIMEOUT in self._forgiven
        return self._process

    def hear(self, event: bytes) -> None:
        self._events.append(event)

    def answer(self, question: Ask) -> object:
        self._match.patrol()
        self._flush(leaving=EVENTS_PER_MESSAGE)
        self._messages += 1
        message = protocol.ask(self._messages, self._events, question.name, question.view)
        self._events.clear()
        answer: object = ...
        try:
            answer = self._exchange(message, question)
        finally:
            if self._match.overhear:
                self._pass_on_log(question, answer)
        return answer

    def catch_up(self) -> None:
        self._flush(leaving=EVENTS_PER_MESSAGE)
        if self._breach:
            raise self._breach

    def finish(self) -> None:
        self._flush(leaving=0)
        self._pass_on_log()
        self.inspect()
        self.catch_up()
        if self._process:
            self._process.hang_up()

    def _flush(self, leaving: int) -> None:
        while len(self._events) > leaving:
            self._messages += 1
            message = protocol.tell(self._messages, self._events[:EVENTS_PER_MESSAGE])
            del self._events[:EVENTS_PER_MESSAGE]
            self._exchange(message, None)

    def _exchange(self, message: bytes, question: Ask | None) -> object:
        whole = left = self._allowance_for(question)
        conversation, before, self._proposal = self._conversation, self._used, []
        if before:
            left = Allowance(whole.cpu - before, whole.with_sleep - before - self._slept)
        if self._limit - before != self._told.move:
            message = protocol.with_limit(message, self._limit - before)
        try:
            answer = self._read(conversation.exchange(message, left), question)
            if type(answer) is protocol.Aside:
                replies = (self._read(line, question) for line in conversation.further_lines(left))
                answer = next(each for each in replies if type(each) is not protocol.Aside)
        except TROUBLE as trouble:
            error = self._judge(trouble, question, whole)
            if isinstance(error, Slip) and error.kind == FaultKind.TIMEOUT:
                for line in self._unread:
                    with contextlib.suppress(*TROUBLE):
                        self._read(line, question)
                self._cut_off = self._messages
                # Or each reading of one answer could be cut off in its turn, and gain time.
                if self._proposal and not _is_reading(question):
                    return self._proposal[0]
            raise error from None
        finally:
            self._used += conversation.cpu
            self._slept += conversation.sleep
            if self._cut_off == self._messages:  # the engine may yet have to read its proposal
                self._used, self._slept = self._limit - max(self._limit / 10, _TIME_TO_THAW), 0.0
        is_move = True
        if not self._moves and type(question) is Call:
            # An engine may only have made the player's object, or read or set an attribute.
            is_move = not (str(answer).startswith('["object"') or question.name.startswith("__"))
        self._charge(question, self._used, is_move)
        return answer

    def _allowance_for(self, question: Ask | None) -> Allowance:
        """That of a whole move. The question begins one, unless it goes on with the last."""
        if not _is_reading(question):
            own = self._told.questions.get(question.name, 0) if question else 0
            first = self._first_move if question and not self._moves else 0
            self._limit, self._used, self._slept = max(own, first) or self._told.move, 0.0, 0.0
            if type(question) is Call and (spare := question.order.get("spare")):
                self._used, self._total = -spare, self._total - spare  # to load what a rival sent
        return _allowance(self._limit if self._match.spec.timed else self._limits.move)

    def _read(self, line: bytes, question: Ask | None) -> object:
        reply = protocol.read_answer(line, self._messages, question is not None, self._cut_off)
        if type(reply) is protocol.Aside and question:
            self._proposal = [*filter(question.legal.allows, reply.proposed)] or self._proposal
        return reply

    def _judge(self, trouble: Exception, question: Ask | None, whole: Allowance) -> PlayerError:
        """The fault of an exchange that has ended badly. It is a Slip if the league forgives it."""
        error = self._blame(trouble, _doing(question), whole, self._used)
        is_forgiven = error.kind in self._forgiven and error.reason in _SURVIVED
        if is_forgiven and error.kind == FaultKind.TIMEOUT:
            self._unread = self._conversation.cut_off(whole.plus(-self._used))
        self._add_up(self._used + self._conversation.cpu, question is not None)
        return self._slip(error, question) if is_forgiven else error

    def _slip(self, error: PlayerError, question: Ask | None) -> PlayerError:
        if self._total > self._limits.match:
            return blame.for_match_total(_doing(question), self._limits)
        return Slip(error.kind, error.reason, **error.facts)

    def _charge(self, question: Ask | None, move: float, is_move: bool = True) -> None:
        """Add up an exchange that has ended well, and see that it broke no other limit."""
        self._add_up(move, is_move and question is not None)
        if self._conversation.cpu > _WORTH_A_LOOK and self.inspect():
            raise self._blame(Ended(), _doing(question), _allowance(self._limit))
        if self._total > self._limits.match:
            raise blame.for_match_total(_doing(question), self._limits)

    def _add_up(self, move: float, is_move: bool) -> None:
        self._total += self._conversation.cpu + self._conversation.sleep
        # It is shown against `limits.move`, so a question with its own limit is left out.
        if move > self._slowest and self._limit == self._told.move:
            self._slowest = move
        self._moves += is_move
        if not self._moves and self._first_move and move > self._told.move:
            # A slow constructor may draw on the first move's time, but cannot have it twice.
            self._first_move = max(self._first_move - self._conversation.cpu, self._told.move)

    def inspect(self) -> bool:
        """Whether it has gone over a cap. If so it is killed at once, and the referee is called."""
        if self._process and not self._breach and (found := self._process.breach()):
            self._breach = blame.for_breach(found)
            self._process.kill()
            self.call_referee()
        return self._breach is not None

    def _blame(
        self, trouble: Exception, doing: blame.Doing, allowance: Allowance, before: float = 0
    ) -> PlayerError:
        """`before` is how much of the allowance earlier exchanges had used."""
        process, limits = self._process, self._limits
        assert process
        self.inspect()
        if self._breach:
            return self._breach
        self._sandbox.check_disk()
        if isinstance(trouble, Overrun):
            cpu = before + self._conversation.cpu
            return blame.for_overrun(doing, cpu, allowance.cpu, allowance.with_sleep)
        if isinstance(trouble, protocol.Raised):
            return blame.for_error(trouble, doing, limits, process.confined)
        if isinstance(trouble, Ended):
            status, memory = process.stop()
            caps = process.launch.caps
            if process.confined and memory > caps.memory:  # too briefly for a poll to see
                return blame.for_breach(over_memory(memory, caps))
            if status == _KILLED:
                self._sandbox.check_memory()
            return blame.for_ending(status, _log_of(process), doing, limits, process.confined)
        return PlayerError(FaultKind.PROTOCOL, Reason.BAD_REPLY, **doing, text=str(trouble))

    def _pass_on_log(self, question: Ask | None = None, answer: object = ...) -> None:
        if self._match.overhear:
            if self._process:
                self._process.catch_up_on_log()
            printed = self._process.log.news() if self._process else ""
            self._match.overhear(self._number, question, answer, printed)

    def let_leave(self) -> None:
        """Give a command a moment to write its last words. The SDK has none."""
        if self._process and not self._process.launch.python and not self._process.is_stopped:
            with contextlib.suppress(Overrun):
                self._conversation.wait_for_end(_TIME_TO_LEAVE)

    def leave(self) -> None:
        self._end_process()
        self.log = self._log.text()
        files = self._match.snapshots / self.program.digest
        waited = self._clock.kept_waiting(self._start_cpu + self._total, files)
        self.usage = Usage(self._start_cpu, self._slowest, self._total, self._memory, waited)

    def _end_process(self) -> None:
        process, self._process = self._process, None
        if process:
            with contextlib.closing(process):
                self._memory = max(self._memory, process.stop().memory)
            self._log.add(_log_of(process).encode())


def _log_of(process: Process) -> str:
    """Without its folder's name, which is different in every match."""
    return process.log.text().replace(f"{process.folder}{os.sep}", "")


@lru_cache
def _allowance(seconds: float) -> Allowance:
    return Allowance(seconds, with_sleep=3 * seconds + 1)


def _is_reading(question: Ask | None) -> bool:
    return type(question) is Call and "reads" in question.order


def _doing(question: Ask | None) -> blame.Doing:
    return asking(question) if question else blame.HEARING
