"""Python's clocks and timeouts, on the player's own time, which stands still while it waits.

`native/` does the same for other programs, and gives the reasons. This needs no C compiler.
"""

import _datetime  # type: ignore[import-not-found]
import gc
import mmap
import os
import selectors
import signal
import sys
import time
from collections.abc import Callable
from functools import partial, partialmethod
from math import ceil
from types import FunctionType, SimpleNamespace
from typing import Any

from ._libraries import AfterImport

_TOLD, _EPOCH, _IS_IN_USE, _LATEST = range(4)  # the numbers on a dial
_TICK, _LEAD, _BETWEEN_CALLS = 0.005, 0.01, 500e-6

_real = SimpleNamespace(**vars(time) | vars(signal))
_dial: Any = [0.0, time.time() - time.monotonic(), False, 0.0]  # outside a match
_beyond_cpu = _beyond_real = _next_call = _last_cpu = _alarm = 0.0
_monotonic = time.monotonic


def join_the_match() -> None:
    global _dial, _beyond_cpu
    if path := os.environ.get("CUTCARD_CLOCK"):
        with open(path, "r+b", buffering=0) as file:
            _dial, _beyond_cpu = memoryview(mmap.mmap(file.fileno(), 0)).cast("d"), 0.0
        _dial[_IS_IN_USE] = True
        if path.endswith(".clock"):  # beside its folder, for this process alone
            os.unlink(path)


def _now() -> float:
    global _beyond_cpu, _beyond_real, _next_call, _last_cpu
    own: float = _beyond_real + (real := _monotonic()) * 0.5
    if real >= _next_call:
        known = max(real if type(_dial) is list else _dial[_TOLD], _dial[_LATEST])
        cpu, real = _real.process_time(), _monotonic()
        _beyond_cpu = max(_beyond_cpu, known - cpu)
        own = cpu + _beyond_cpu
        _next_call = real + min(2 * (cpu - _last_cpu), _BETWEEN_CALLS)
        _beyond_real, _last_cpu = own - real * 0.5, cpu
    latest: float = _dial[_LATEST]
    if own > latest:
        latest = _dial[_LATEST] = own
    return latest


def _date() -> Any:
    return _now() + _dial[_EPOCH]


def _clock_gettime(clock: int) -> Any:
    if clock in (time.CLOCK_MONOTONIC, time.CLOCK_MONOTONIC_RAW, time.CLOCK_BOOTTIME):
        return _now()
    return _date() if clock == time.CLOCK_REALTIME else _real.clock_gettime(clock)


def _of_today(convert: Any, seconds: float | None = None) -> Any:
    return convert(_date() if seconds is None else seconds)


def _wait_for(end: float) -> float:
    return max(end - _now(), _TICK if end > _dial[_TOLD] + _LEAD else 1e-6)


def _has_come(end: float) -> bool:
    if _dial[_LATEST] < end <= _dial[_TOLD] + _LEAD:
        _dial[_LATEST] = end
    return _now() >= end


def _patiently(wait: Callable[[Any], Any], timeout: float | None) -> Any:
    """`wait` takes real seconds, and gives something false if they run out."""
    if timeout is None or timeout <= 0:
        return wait(timeout)
    end = _now() + float(timeout)
    while not (result := wait(_wait_for(end))) and not _has_come(end):
        pass
    return result


def _adjust_threading(module: Any) -> None:
    def join(thread: Any, timeout: float | None = None) -> None:
        _patiently(lambda left: real_join(thread, left) or not thread.is_alive(), timeout)

    class Waiter:
        def __init__(self) -> None:
            self._lock = module._allocate_lock()
            self.release = self._lock.release

        def acquire(self, blocking: bool = True, timeout: float = -1) -> Any:
            return _patiently(partial(self._lock.acquire, blocking), timeout)

    if hasattr(module, "_allocate_lock"):  # or it is a player's own module of that name
        real_join, module.Thread.join = module.Thread.join, join
        # Events, timers, queues and futures all wait here. No other lock need be slowed.
        wait, names = module.Condition.wait, vars(module) | {"_allocate_lock": Waiter}
        module.Condition.wait = FunctionType(wait.__code__, names, argdefs=wait.__defaults__)


def _select(selector: Any, select: Any, timeout: float | None = None) -> Any:
    return _patiently(partial(select, selector), timeout)


def _set_timer(which: int, seconds: float, interval: float = 0) -> Any:
    global _alarm
    if which == signal.ITIMER_REAL:
        _alarm = _now() + seconds if seconds and not interval else 0
    return _real.setitimer(which, seconds, interval)


def _ring(handler: Any, *arguments: object) -> None:
    if _has_come(_alarm):
        handler(*arguments)
    else:
        _real.setitimer(signal.ITIMER_REAL, _wait_for(_alarm))


def _set_handler(signalnum: int, handler: Any) -> Any:
    is_theirs = callable(handler) and getattr(handler, "func", None) is not _ring
    is_alarm = is_theirs and signalnum == signal.SIGALRM
    return _real.signal(signalnum, partial(_ring, handler) if is_alarm else handler)


class _Builtin(staticmethod):  # type: ignore[type-arg]
    """Like what it replaces, it is pickled by name, and takes no `self` if it is put in a class."""

    def __reduce__(self) -> str:
        return self.__name__


def replace_clocks() -> None:
    """Call this before any library is imported, since one may keep a clock that it has found."""

    def replace(module: Any, name: str, function: Callable[..., Any]) -> None:
        vars(module)[name] = builtin = _Builtin(function)
        vars(builtin).update(__module__=module.__name__, __name__=name, __qualname__=name)

    def now(cls: Any, tz: object = None) -> Any:
        return cls.fromtimestamp(_date(), tz)

    def utcnow(cls: Any) -> Any:
        return now(cls, _datetime.UTC).replace(tzinfo=None)

    clocks: dict[str, Any] = {"time": _date, "monotonic": _now, "perf_counter": _now}
    for name, clock in (clocks | {"clock_gettime": _clock_gettime}).items():
        replace(time, name, clock)
        replace(time, f"{name}_ns", partial(lambda read, *which: int(read(*which) * 1e9), clock))
    for name in ("gmtime", "localtime", "ctime"):
        replace(time, name, partial(_of_today, getattr(time, name)))
    replace(time, "sleep", partial(_patiently, time.sleep))
    replace(signal, "signal", _set_handler)
    replace(signal, "setitimer", _set_timer)
    replace(signal, "alarm", lambda seconds: ceil(_set_timer(signal.ITIMER_REAL, seconds)[0]))
    # A subclass in its place would break `isinstance` and pickles, so the class itself is changed.
    [members] = gc.get_referents(vars(_datetime.datetime))
    members.update(now=classmethod(now), utcnow=classmethod(utcnow))
    sys._clear_type_cache()
    for selector in (selectors.PollSelector, selectors.EpollSelector):  # as asyncio uses
        selector.select = partialmethod(_select, selector.select)  # type: ignore[method-assign, assignment]
    AfterImport("threading", _adjust_threading)
