"""Turns that the referee may cut off, in a league with `on_timeout: substitute`.

When time runs out the referee freezes the process, and thaws it with the next message. A thread
waits for that message, and then interrupts whatever the player is still doing for the last one.
"""

from __future__ import annotations

import _thread
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, ClassVar

from ._clock import Clock

_LATE_TO_NOTICE = 0.01  # the thread must wait for the player to let go of the interpreter


class TimeUp(BaseException):
    """Not an Exception, which the player might catch and ignore."""


class Turns:
    """`send` is given a message's id and a proposal. Messages are numbered from 1."""

    current: ClassVar[Turns | None] = None

    def __init__(
        self,
        requests: Iterable[bytes],
        handle: Callable[[Any], object],
        send: Callable[[int, object], None],
        clock: Clock,
    ) -> None:
        import queue  # only now, since most leagues never need them
        import signal

        self._handle, self._send, self._clock = handle, send, clock
        self._inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._latest = self._turn = 0  # ids; the turn is 0 between turns
        self._thawed: float | None = None  # the CPU time at which the last turn was found cut off
        self._sending = _thread.allocate_lock()
        self._main = _thread.get_ident()
        self._signal = signal
        signal.signal(signal.SIGINT, self._end_a_stale_turn)
        _thread.start_new_thread(self._listen, (requests,))
        Turns.current = self

    def __iter__(self) -> Iterator[bytes]:
        return iter(self._inbox.get, b"")

    def handle(self, message: Any) -> object:
        if self._thawed:
            self._clock.lap(self._thawed - _LATE_TO_NOTICE)
            self._thawed = None
        try:
            try:
                self._turn = message["id"]
                return self._handle(message)
            finally:
                with self._sending:  # by another thread, whose line must not be cut in two
                    self._turn = 0
        except TimeUp:
            self._turn = 0
            return None

    def propose(self, answer: object) -> None:
        with self._sending:
            if self._turn == self._latest:
                self._send(self._turn, answer)

    def _listen(self, requests: Iterable[bytes]) -> None:
        for line in requests:
            if self._turn:
                self._thawed = time.process_time()
            self._latest += 1
            self._inbox.put(line)
            self._interrupt()
        self._inbox.put(b"")

    def _interrupt(self) -> None:
        """Again and again, since a bare `except:` may swallow one."""
        while 0 < self._turn < self._latest:
            if hasattr(self._signal, "pthread_kill"):  # which also wakes a sleeper
                self._signal.pthread_kill(self._main, self._signal.SIGINT)
            else:
                _thread.interrupt_main()
            time.sleep(0.002)

    def _end_a_stale_turn(self, *_: object) -> None:
        if 0 < self._turn < self._latest and not self._sending.locked():
            raise TimeUp


def propose(answer: object) -> None:
    """Name the answer to play if time runs out. It counts only where the league substitutes."""
    if Turns.current:
        Turns.current.propose(answer)
