"""Keep the accounts of a player that may start processes.

Looking now and then would miss a child that is short-lived, and the kernel forgets the time of one
that nobody waits for. So a thread of ours traces the player, which holds each process at its birth
and at its death until it has been counted.
"""

import contextlib
import ctypes
import os
import signal
import threading
from collections.abc import Callable

from . import libc, procfs, seccomp

_CONTINUE, _GET_MESSAGE, _GET_REGISTERS, _SET_REGISTERS = 7, 0x4201, 0x4204, 0x4205
_SEIZE, _LISTEN = 0x4206, 0x4208
_FORK, _VFORK, _CLONE, _EXEC, _VFORK_DONE, _EXIT, _SECCOMP, _STOP = (*range(1, 8), 128)
_DIE_WITH_TRACER = 1 << 20
_OPTIONS = _DIE_WITH_TRACER | sum(1 << event for event in range(_FORK, _SECCOMP + 1))
_ONLY_OURS = 0x60000000  # __WALL and __WNOTHREAD: threads too, and none of another tracer's
# Where a call's first two arguments are among the registers.
_ARGUMENTS = {"x86_64": (14, 13), "aarch64": (0, 1)}
_NOBODY = 2**31 - 1  # an id that no process can have


class Family:
    def __init__(self, first: int, allowed: float, at_exit: Callable[[], object]) -> None:
        """`first` must have started none yet. With more than `allowed` at once, all are ended."""
        self._first, self._allowed, self._at_exit = first, allowed, at_exit
        self.members = {first}
        self.most = 1  # at once
        self.lenders: set[int] = set()  # threads that have lent their memory to a child, by vfork
        self._ended: set[int] = set()  # but perhaps not yet waited for
        self._spent = 0.0  # by those that have ended
        self._shared: list[int] = []  # the size of each piece of shared memory that was asked for
        self._peak = 0
        self.failure: Exception | None = None
        self._accounts = threading.RLock()
        self._began = threading.Event()
        self._tracer = threading.Thread(target=self._trace, daemon=True)
        self._tracer.start()
        self._began.wait()

    def cpu(self) -> float:
        with self._accounts:
            return self._spent + sum(procfs.cpu(pid) or 0 for pid in self.members)

    def zombies(self) -> int:
        with self._accounts:
            self._ended = {pid for pid in self._ended if procfs.cpu(pid) is not None}
            return len(self._ended)

    def memory(self) -> int:
        """At its peak so far."""
        with self._accounts:
            if (now := self._weigh()) > self._peak:
                # If a process leaves while they are read, what it shared may be counted twice.
                self._peak = max(self._peak, min(now, self._weigh()))
            return self._peak

    def _weigh(self) -> int:
        """Each process counts at its own peak, but the pages that they share count once."""
        lending = {pid for pid in self.members for x in self.lenders if _has_thread(pid, x)}
        own = libraries = 0
        pieces: set[int] = set()
        for entry, status in procfs.living([*self.members - lending]).items():
            share = procfs.field(procfs.read(f"{entry}/smaps_rollup"), b"Pss_Anon:")
            freed = procfs.field(status, b"VmHWM:") - procfs.field(status, b"VmRSS:")
            own += freed + (share or procfs.field(status, b"RssAnon:"))
            libraries = max(libraries, procfs.field(status, b"RssFile:"))
            pieces |= procfs.mapped(entry, "/dev/zero")
        # A piece is kept whole while any page of it is mapped, and nothing says which one it is.
        return (own + libraries) * 1024 + sum(sorted(self._shared, reverse=True)[: len(pieces)])

    def _trace(self) -> None:
        try:
            libc.call("ptrace", _SEIZE, self._first, 0, _OPTIONS)
            self._began.set()
            while event := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT | _ONLY_OURS):
                with self._accounts, contextlib.suppress(ProcessLookupError):  # it was killed
                    self._attend_to(event.si_pid)
        except ChildProcessError:
            pass  # there is none left
        except Exception as error:
            self.failure = error  # and the kernel ends whatever this thread was tracing
            self._began.set()

    def _attend_to(self, pid: int) -> None:
        cpu = procfs.cpu(pid)  # which is lost once we have waited for it
        found, status, usage = os.wait4(pid, os.WNOHANG | _ONLY_OURS)
        if not found:
            return
        self.lenders.discard(pid)
        if os.WIFSTOPPED(status):
            self._ended.discard(pid)  # its id may have been another's
            self._admit(pid)
            if status >> 16 in (_FORK, _VFORK, _CLONE):  # we may hear of a child from either side
                self._admit(_message(pid))
        elif cpu is not None:
            self.members.discard(pid)
            self._ended.add(pid)
            self._spent += cpu
            self._peak = max(self._peak, usage.ru_maxrss * 1024)
        if self.most > self._allowed or self._first not in self.members:
            for member in self.members:
                os.kill(member, signal.SIGKILL)
        if os.WIFSTOPPED(status):
            self._resume(pid, status >> 16, os.WSTOPSIG(status))

    def _admit(self, pid: int) -> None:
        if pid not in self._ended and procfs.cpu(pid) is not None:
            self.members.add(pid)
            self.most = max(self.most, len(self.members))

    def _resume(self, pid: int, event: int, number: int) -> None:
        if event == _VFORK:
            self.lenders.add(pid)
        elif event == _EXIT and pid in self.members:
            self._at_exit()
        elif event == _SECCOMP:
            self._see_to_call(pid)
        is_paused = event == _STOP and number != signal.SIGTRAP
        libc.call("ptrace", _LISTEN if is_paused else _CONTINUE, pid, 0, 0 if event else number)

    def _see_to_call(self, pid: int) -> None:
        """The filter sends us the calls that it cannot judge alone."""
        registers = (ctypes.c_long * 64)()
        vector = (ctypes.c_size_t * 2)(ctypes.addressof(registers), ctypes.sizeof(registers))
        libc.call("ptrace", _GET_REGISTERS, pid, 1, ctypes.addressof(vector))
        first, second = _ARGUMENTS[os.uname().machine]
        if _message(pid) == seccomp.SHARES_MEMORY:
            self._shared.append(max(registers[second], 0))
        else:  # a signal, perhaps for a group that a child believes that it leads
            target = abs(ctypes.c_int(registers[first]).value)
            registers[first] = target if target in self.members else _NOBODY
            libc.call("ptrace", _SET_REGISTERS, pid, 1, ctypes.addressof(vector))


def _message(pid: int) -> int:
    """The detail of the event for which it has stopped."""
    message = ctypes.c_ulong()
    libc.call("ptrace", _GET_MESSAGE, pid, 0, ctypes.addressof(message))
    return message.value


def _has_thread(pid: int, thread: int) -> bool:
    return os.path.exists(f"/proc/{pid}/task/{thread}")
