"""One player's process, for the length of a match."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable
from pathlib import Path

from cutcard.core import Ask
from cutcard.core.errors import RunnerError
from cutcard.core.faults import FaultKind, PlayerError, Reason
from cutcard.core.referee import asking
from cutcard.sandbox.clock import Allowance, Conversation, Ended, LineTooLong, Overrun
from cutcard.sandbox.process import CannotExecute, Launch, Process, over_memory
from cutcard.sandbox.sandbox import Sandbox

from . import blame, protocol
from .commands import launch_of
from .result import Usage
from .spec import Limits, Program

EVENTS_PER_MESSAGE = 256  # small enough that a message fits in a pipe

# Going over a cap takes some work. Looking after every move that did some work finds the
# breach in the same round on every run, which polling alone would not.
_WORTH_A_LOOK = 0.002
_TIME_TO_LEAVE = Allowance(cpu=0.2, with_sleep=0.1)
_KILLED = -9
_TROUBLE = (Overrun, Ended, LineTooLong, protocol.Raised, protocol.BadReply)


class Seat:
    def __init__(self, limits: Limits, sandbox: Sandbox, preload: tuple[str, ...] = ()) -> None:
        self.name: str | None = None
        self.wanted: frozenset[str] | None = None
        self.events: list[bytes] = []  # waiting to ride on the next message
        self.breach: PlayerError | None = None
        self.log = ""
        self.usage = Usage()
        self._limits = limits
        self._sandbox = sandbox
        self._preload = preload
        self._allowance = Allowance(limits.move, with_sleep=3 * limits.move + 1)
        self._process: Process | None = None
        self._messages = 0
        self._start_cpu = self._slowest = self._total = 0.0

    def start(
        self, program: Program, snapshots: Path, message: bytes, while_waiting: Callable[[], None]
    ) -> None:
        if program.failure is not None:
            raise blame.for_failure(program)
        files, caps = snapshots / program.digest, self._limits.caps
        if low := self._sandbox.ulimits_below(caps, self._limits.start + self._limits.match):
            raise RunnerError(low)  # on a cluster, each machine has its own
        if program.python:
            launch = Launch(files, program.arguments, caps, python=True, preload=self._preload)
        else:
            launch = launch_of(program.arguments, files, caps)
        try:
            self._process = self._sandbox.start(launch)
        except CannotExecute as error:
            if os.path.isabs(launch.arguments[0]) or not self._sandbox.allows_programs():
                raise RunnerError(f"could not run {launch.arguments[0]}: {error}") from None
            facts = {"command": launch.arguments[0], "why": str(error)}
            raise PlayerError(FaultKind.LOAD, Reason.CANNOT_RUN, **facts) from None

        self._conversation = Conversation(self._process, while_waiting)
        allowance = Allowance(self._limits.start, with_sleep=self._limits.start + 1)
        try:
            self.name, self.wanted = protocol.read_hello(
                self._conversation.exchange(message, allowance)
            )
        except _TROUBLE as trouble:
            raise self._blame(trouble, blame.STARTING, allowance) from None
        finally:
            self._start_cpu = self._conversation.cpu

    def ask(self, question: Ask) -> object:
        while len(self.events) > EVENTS_PER_MESSAGE:
            self.flush()
        self._messages += 1
        message = protocol.ask(self._messages, self.events, question)
        self.events.clear()
        return self._exchange(message, question)

    def flush(self) -> None:
        """Send one message's worth of the waiting events."""
        self._messages += 1
        message = protocol.tell(self._messages, self.events[:EVENTS_PER_MESSAGE])
        del self.events[:EVENTS_PER_MESSAGE]
        self._exchange(message, None)

    def _exchange(self, message: bytes, question: Ask | None) -> object:
        conversation = self._conversation
        try:
            line = conversation.exchange(message, self._allowance)
            answer = protocol.read_answer(line, self._messages, question is not None)
        except _TROUBLE as trouble:
            raise self._blame(trouble, _doing(question), self._allowance) from None
        finally:
            self._total += conversation.cpu + conversation.sleep
            if conversation.cpu > self._slowest:
                self._slowest = conversation.cpu
        if conversation.cpu > _WORTH_A_LOOK and self.inspect():
            raise self._blame(Ended(), _doing(question), self._allowance)
        if self._total > self._limits.match:
            raise blame.for_match_total(_doing(question), self._limits)
        return answer

    def inspect(self) -> bool:
        """Whether it has gone over a cap. If so it is killed at once, and `breach` says why."""
        if self._process and not self.breach and (found := self._process.breach()):
            self.breach = blame.for_breach(found)
            self._process.kill()
        return self.breach is not None

    def _blame(self, trouble: Exception, doing: blame.Doing, allowance: Allowance) -> PlayerError:
        process, limits = self._process, self._limits
        assert process
        self.inspect()
        if self.breach:
            return self.breach
        self._sandbox.check_disk()
        if isinstance(trouble, Overrun):
            cpu = self._conversation.cpu
            return blame.for_overrun(doing, cpu, allowance.cpu, allowance.with_sleep)
        if isinstance(trouble, protocol.Raised):
            return blame.for_error(trouble, doing, limits, process.confined)
        if isinstance(trouble, Ended):
            status, _, memory = process.stop()
            caps = process.launch.caps
            if process.confined and memory > caps.memory:  # too briefly for a poll to see
                return blame.for_breach(over_memory(memory, caps))
            if status == _KILLED:
                self._sandbox.check_memory()
            return blame.for_ending(status, process.log.text(), doing, limits, process.confined)
        return PlayerError(FaultKind.PROTOCOL, Reason.BAD_REPLY, **doing, text=str(trouble))

    def printed(self) -> str:
        """What has come into its log since this was last called."""
        if self._process is None:
            return ""
        self._process.catch_up_on_log()
        return self._process.log.news()

    def hang_up(self) -> None:
        if self._process:
            self._process.hang_up()

    def let_leave(self) -> None:
        """Give a command a moment to write its last words. The SDK has none."""
        if self._process and not self._process.launch.python:
            with contextlib.suppress(Overrun):
                self._conversation.wait_for_end(_TIME_TO_LEAVE)

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with contextlib.closing(process):
                memory = process.stop().memory
            self.log = process.log.text().replace(f"{process.folder}{os.sep}", "")
            self.usage = Usage(self._start_cpu, self._slowest, self._total, memory)


def _doing(question: Ask | None) -> blame.Doing:
    return asking(question) if question else blame.HEARING
