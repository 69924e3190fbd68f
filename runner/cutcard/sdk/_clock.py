"""How much CPU time the present reply may still use, and what happens when that runs out."""

import _signal  # type: ignore[import-not-found]
import _thread
import os
import time
from _queue import SimpleQueue
from collections.abc import Callable, Iterable, Iterator, Mapping
from time import process_time, sleep
from typing import Any

# Kept back for sending the reply. Windows counts CPU time in steps of 16 ms.
_RESERVE = 0.035 if os.name == "nt" else 0.003
_LATE_TO_NOTICE = 0.01  # a turn's listener must wait for the player to let go of the interpreter
_LATE_TO_LEARN = 0.05  # of what its other processes have used

Handle = Callable[[Any], object]
Send = Callable[[int, object], None]  # takes a message's id, which counts from 1, and a proposal


class Clock:
    """It stops a little early and starts a little early, so that it never promises too much."""

    running: "Clock | None" = None  # that of the player who is being asked

    def __init__(self, limits: Mapping[str, Any]) -> None:
        self._move: float = limits["move"]
        self._match_left: float = limits["match"]
        self._is_shared = "PYTHON_CPU_COUNT" in os.environ  # among several processes
        self._since = process_time()
        self.ask(None)

    def begin(self) -> None:
        """Charge nothing for the time until now."""
        self._since, self._asked = process_time(), time.monotonic()
        Clock.running = self

    def ask(self, limit: float | None) -> None:
        """A reply may have a limit of its own."""
        self._limit = self._move if limit is None else limit
        self._asked = time.monotonic() if self._is_shared else 0

    def lap(self, now: float | None = None) -> None:
        now = process_time() if now is None else now
        self._match_left -= self._used(now)
        self._since = now

    def left(self) -> float:
        used = self._used(process_time(), _LATE_TO_LEARN)
        return max(min(self._limit, self._match_left) - used - _RESERVE, 0.0)

    def is_surely_over(self) -> bool:
        return process_time() - self._since > self._limit + _LATE_TO_NOTICE

    def _used(self, now: float, late: float = 0) -> float:
        """The player's own clock has the time of its other processes too, though a little late."""
        if self._is_shared:
            return max(now - self._since, time.monotonic() - self._asked + late)
        return now - self._since


def time_left() -> float:
    """Seconds of CPU time that this reply may still use, by the move's limit and the match's."""
    if Clock.running is None:
        raise RuntimeError("time_left() works only in a match, or under `simulate`")
    return Clock.running.left()


class TimeUp(BaseException):
    """Not an Exception, which the player might catch and ignore."""


class Turns:
    """Turns that the referee may cut off, in a league with `on_timeout: substitute`.

    When time runs out the referee freezes the process, and thaws it with the next message. A thread
    waits for that message, and then interrupts whatever the player is still doing for the last one.
    """

    current: "Turns | None" = None

    def __init__(self, requests: Iterable[Any], handle: Handle, send: Send, clock: Clock) -> None:
        self._handle, self._send, self._clock = handle, send, clock
        self._inbox: SimpleQueue[Any] = SimpleQueue()
        self.messages: Iterator[Any] = iter(self._inbox.get, None)
        self._latest = self._turn = 0  # ids; the turn is 0 between turns
        self._thawed: float | None = None  # the CPU time at which the last turn was found cut off
        self._sending = _thread.allocate_lock()
        self._main = _thread.get_ident()
        _signal.signal(_signal.SIGINT, self._end_a_stale_turn)
        _thread.start_new_thread(self._listen, (requests,))
        Turns.current = self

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
            # The referee may be too late to tell whether this was in time.
            if self._turn == self._latest and not self._clock.is_surely_over():
                self._send(self._turn, answer)

    def _listen(self, requests: Iterable[Any]) -> None:
        for message in requests:
            if self._turn:
                self._thawed = process_time()
            self._latest += 1
            self._inbox.put(message)
            while 0 < self._turn < self._latest:  # since a bare `except:` may swallow an interrupt
                if hasattr(_signal, "pthread_kill"):  # which also wakes a sleeper
                    _signal.pthread_kill(self._main, _signal.SIGINT)
                else:
                    _thread.interrupt_main()
                sleep(0.002)
        self._inbox.put(None)

    def _end_a_stale_turn(self, *_: object) -> None:
        if 0 < self._turn < self._latest and not self._sending.locked():
            raise TimeUp


def propose(answer: object) -> None:
    """Name the answer to play if time runs out. It counts only where the league substitutes."""
    if Turns.current:
        Turns.current.propose(answer)
