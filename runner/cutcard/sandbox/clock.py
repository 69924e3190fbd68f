"""Wait for a process, and charge it only for time that is its own doing.

A process is charged for CPU time, and separately for sleep. Neither grows when the machine
is busy, so load cannot make an honest player late. Wall time is never charged.
"""

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from cutcard.core.text import RunnerError

from .process import Process

_TICK = 0.005  # between looks at a process that is taking its time
LONGEST_LINE = 1 << 16
# Past this many times its allowance in wall time, the machine is too ill to be judged by.
_HOPELESS = 100
_GRACE = 0.05  # how much of an overrun may be our own slowness to notice it


class Overrun(Exception):
    """The process used more than its allowance."""


class Ended(Exception):
    """The process closed its stdout."""


class LineTooLong(Exception):
    def __init__(self, most: int) -> None:
        super().__init__(f"sent more than {most:,} bytes without ending the line")


class Allowance(NamedTuple):
    cpu: float
    with_sleep: float  # for CPU time and sleep together

    def plus(self, seconds: float) -> "Allowance":
        return Allowance(self.cpu + seconds, self.with_sleep + seconds)


class Conversation:
    """Lines to and from a process, against its clock."""

    def __init__(
        self, process: Process, while_waiting: Callable[[], None], longest: int = LONGEST_LINE
    ) -> None:
        self.may_be_cut_off = False
        self._process, self._own = process, process.launch.clock
        self._longest = longest
        self._while_waiting = while_waiting
        self._buffer: Any = b""  # a bytearray while a long line comes in
        self._unsent: Any = b""
        self._is_paused = False
        # The process's clock. An exchange begins where the last ended, so time between counts too.
        self._began = self._ended = self._passed = 0.0
        self._in_time = 0.0  # our `_time_off_the_queue` when we last knew it to have time left
        self.cpu = 0.0  # of the latest exchange
        self.sleep = 0.0
        self.output = bytearray()  # of `run_to_end`, even if it was cut off

    def exchange(self, message: bytes, allowance: Allowance) -> bytes:
        """Send `message`, and give the line that answers it."""
        process = self._process
        self._began, self.sleep = self._ended, 0.0
        if self.may_be_cut_off:
            self._in_time = _time_off_the_queue()
        unsent = process.send(bytes(self._unsent) + message if self._is_paused else message)
        if self._is_paused:
            self._pause(False)
        if not unsent and not self._buffer:  # nearly always, the first read brings the whole line
            self._buffer = process.receive(_TICK) or b""
        if unsent or b"\n" not in self._buffer:
            self._wait_for_line(self._waiting(unsent, allowance))
        self._charge(allowance)
        return self._line()

    def further_lines(self, allowance: Allowance) -> Iterator[bytes]:
        """More lines of the latest exchange, which goes on using the same allowance."""
        waiting = self._waiting(b"", allowance)
        while True:
            if b"\n" not in self._buffer:
                self._wait_for_line(waiting)
                self._charge(allowance)
            yield self._line()

    def read(self, size: int, allowance: Allowance) -> bytes:
        """That many bytes, which are all that follows the line of the latest exchange."""
        parts, self._buffer = [self._buffer], b""
        while sum(map(len, parts)) < size:
            at_once = self._process.receive(_TICK)
            parts.append(at_once or next(filter(None, self._waiting(b"", allowance))))
        return b"".join(parts)

    def cut_off(self, allowance: Allowance) -> list[bytes]:
        """Freeze the process until the next exchange, which is charged for a long overrun.

        Gives the lines that we have yet to read, unless it had long been out of time. What it used
        while we were held up is forgiven, but not if its own threads were crowding us out.
        """
        self._pause(True)
        cpu, held_up = self._process.cpu(), _time_off_the_queue() - self._in_time
        overrun = cpu - self._began - allowance.cpu - held_up
        self._ended = cpu - max(overrun - _GRACE, 0)
        self.cpu = min(cpu - self._began, allowance.cpu + _GRACE)
        self._buffer += self._process.receive(0) or b""
        return bytes(self._buffer).split(b"\n")[:-1] if overrun < _GRACE / 2 else []

    def _pause(self, paused: bool) -> None:
        self._process.pause(paused)
        self._is_paused = paused

    def wait_for_end(self, allowance: Allowance) -> None:
        """Let it run until it closes its stdout, which is added to its log."""
        self._began = self._ended
        if self._is_paused:
            self._pause(False)
        with contextlib.suppress(Ended):
            for received in self._waiting(b"", allowance):
                self._process.log.add(received)

    def run_to_end(self, stdin: bytes, allowance: Allowance, keep: bool) -> bytes:
        """Let it run until it ends. Its stdout is given if `keep`, or else goes to its log."""
        add = self.output.extend if keep else self._process.log.add
        for received in self._waiting(stdin, allowance, to_end=True):
            add(received)
            if len(self.output) > self._longest:
                raise LineTooLong(self._longest)
        self._charge(allowance)
        return bytes(self.output)

    def _charge(self, allowance: Allowance) -> None:
        self._ended = self._process.cpu()
        self.cpu = self._ended - self._began
        if own := self._own:
            self._pass_time(self._ended, 0)
            if own.is_taken is None:
                own.is_taken = own.is_in_use()
        if self.cpu > allowance.cpu:
            raise Overrun

    def _pass_time(self, cpu: float, sleep: float) -> None:
        self.sleep += sleep
        if self._own:
            self._own.match.advance(cpu - self._passed + sleep)
            self._passed = cpu

    def _line(self) -> bytes:
        line, _, self._buffer = self._buffer.partition(b"\n")
        if len(line) > self._longest:
            raise LineTooLong(self._longest)
        return bytes(line)

    def _wait_for_line(self, waiting: Iterator[bytes]) -> None:
        self._buffer, is_whole = bytearray(self._buffer), b"\n" in self._buffer
        for received in waiting:
            self._buffer += received
            is_whole = is_whole or b"\n" in received
            if is_whole and not self._unsent:
                return
            if len(self._buffer) > self._longest:
                raise LineTooLong(self._longest)

    def _waiting(self, data: bytes, allowance: Allowance, to_end: bool = False) -> Iterator[bytes]:
        """Send `data`, and give whatever comes, or b"", until the allowance has run out."""
        process = self._process
        self._unsent = memoryview(data)  # whose slices cost nothing
        began = looked = time.monotonic()
        cpu_at_look, was_asleep = process.cpu(), not data and process.asleep()
        self._pass_time(cpu_at_look, _TICK * was_asleep)
        if self._own:
            self._own.look(cpu_at_look, is_first=True)
        while True:
            self._unsent = self._unsent and process.send(self._unsent)
            if to_end and not self._unsent:
                process.hang_up()
            received = process.receive(_TICK)
            if received == b"":
                if not to_end:
                    raise Ended
                if process.has_ended():
                    return
                time.sleep(_TICK / 20)  # it may go on working after it has closed its stdout
            yield received or b""

            now = time.monotonic()
            if now - looked < _TICK:
                continue
            asleep, cpu = process.asleep(), process.cpu()
            if asleep and was_asleep and cpu == cpu_at_look:
                self._pass_time(cpu, now - looked)  # it has not stirred since the last look
            else:
                # It ran, so part of the interval may have been a wait for a core.
                self._pass_time(cpu, asleep * max(_TICK - (cpu - cpu_at_look), 0))
            if self._own:
                self._own.look(cpu, is_first=False)
            looked, cpu_at_look, was_asleep = now, cpu, asleep

            self.cpu = cpu - self._began
            if self.cpu > allowance.cpu or self.cpu + self.sleep > allowance.with_sleep:
                raise Overrun
            if self.may_be_cut_off:
                self._in_time = _time_off_the_queue()
            if now - began > _HOPELESS * max(allowance.with_sleep, 1):
                raise RunnerError("the machine is too overloaded to give a player any time")
            self._while_waiting()


def _time_off_the_queue() -> float:
    """A clock that stands still while this thread waits for a core, where the system says so."""
    with contextlib.suppress(OSError), open("/proc/thread-self/schedstat", "rb", 0) as figures:
        return time.monotonic() - int(figures.read(100).split()[1]) / 1e9
    return time.monotonic()
