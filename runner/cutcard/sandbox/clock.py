"""Wait for a process, and charge it only for time that is its own doing.

A process is charged for CPU time, and separately for sleep. Neither grows when the machine
is busy, so load cannot make an honest player late. Wall time is never charged.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass

from cutcard.core.errors import RunnerError

from .process import Process

_TICK = 0.005  # between looks at a process that is taking its time
_LONGEST_LINE = 1 << 16
# Past this many times its allowance in wall time, the machine is too ill to be judged by.
_HOPELESS = 100


class Overrun(Exception):
    """The process used more than its allowance."""


class Ended(Exception):
    """The process closed its stdout."""


class LineTooLong(Exception):
    def __init__(self) -> None:
        super().__init__(f"sent more than {_LONGEST_LINE:,} bytes without ending the line")


@dataclass(frozen=True, slots=True)
class Allowance:
    cpu: float
    with_sleep: float  # for CPU time and sleep together


class Conversation:
    """Lines to and from a process, against its clock."""

    def __init__(self, process: Process, while_waiting: Callable[[], None]) -> None:
        self._process = process
        self._while_waiting = while_waiting
        self._buffer = b""
        self._cpu_before = 0.0  # when the last exchange ended, so time between them counts too
        self.cpu = 0.0  # of the latest exchange
        self.sleep = 0.0

    def exchange(self, message: bytes, allowance: Allowance) -> bytes:
        """Send `message`, and give the line that answers it."""
        process = self._process
        self.sleep = 0.0
        unsent = process.send(message)
        if not unsent and not self._buffer:  # nearly always, the first read brings the whole line
            received = process.receive(_TICK)
            if received == b"":
                raise Ended
            self._buffer = received or b""
        line, ended, rest = self._buffer.partition(b"\n")
        if unsent or not ended:
            self._wait(unsent, allowance)
            line, _, rest = self._buffer.partition(b"\n")
        self._buffer = rest
        if len(line) > _LONGEST_LINE:
            raise LineTooLong

        now = process.cpu()
        self.cpu, self._cpu_before = now - self._cpu_before, now
        if self.cpu > allowance.cpu:
            raise Overrun
        return line

    def wait_for_end(self, allowance: Allowance) -> None:
        """Let it run until it closes its stdout, which is added to its log."""
        try:
            self._wait(b"", allowance, until_end=True)
        except Ended:
            return

    def _wait(self, unsent: bytes, allowance: Allowance, until_end: bool = False) -> None:
        process = self._process
        began = looked = time.monotonic()
        cpu_at_look, was_asleep = process.cpu(), process.asleep()
        self.sleep += _TICK * was_asleep
        while unsent or until_end or b"\n" not in self._buffer:
            if len(self._buffer) > _LONGEST_LINE:
                raise LineTooLong
            unsent = unsent and process.send(unsent)
            received = process.receive(_TICK)
            if received == b"":
                raise Ended
            if until_end:
                process.log.add(received or b"")
            else:
                self._buffer += received or b""

            now = time.monotonic()
            if now - looked < _TICK:
                continue
            asleep, cpu = process.asleep(), process.cpu()
            if asleep and was_asleep and cpu == cpu_at_look:
                self.sleep += now - looked  # it has not stirred since the last look
            elif asleep:
                # It ran, so part of the interval may have been a wait for a core.
                self.sleep += max(_TICK - (cpu - cpu_at_look), 0)
            looked, cpu_at_look, was_asleep = now, cpu, asleep

            self.cpu = cpu - self._cpu_before
            if self.cpu > allowance.cpu or self.cpu + self.sleep > allowance.with_sleep:
                raise Overrun
            if now - began > _HOPELESS * max(allowance.with_sleep, 1):
                raise RunnerError("the machine is too overloaded to give a player any time")
            self._while_waiting()
