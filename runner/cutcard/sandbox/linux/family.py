"""A player or a build that may start processes.

Looking now and then would miss a child that is short-lived, and the kernel forgets the time of one
that nobody waits for. So a thread of ours traces them, which holds each process at its birth and at
its death until it has been counted.
"""

import contextlib
import ctypes
import os
import signal
import threading

from cutcard.core.text import RunnerError
from cutcard.sandbox import folder as folders
from cutcard.sandbox.process import Ending, Reading

from . import libc, procfs, seccomp
from .client import LinuxProcess

_CONTINUE, _GET_MESSAGE, _GET_REGISTERS, _SET_REGISTERS = 7, 0x4201, 0x4204, 0x4205
_SEIZE, _LISTEN = 0x4206, 0x4208
_FORK, _VFORK, _CLONE, _EXIT, _SECCOMP, _STOP = 1, 2, 3, 6, 7, 128
_OPTIONS = 0x1000FE  # report events 1 to 7, and kill every process if this thread ends
_ONLY_OURS = 0x60000000  # __WALL and __WNOTHREAD: threads too, and none of another tracer's
_ARGUMENTS = {"x86_64": (14, 13), "aarch64": (0, 1)}  # the registers of a call's first two
_NOBODY = 2**31 - 1  # an id that no process can have


class _TracedProcess(LinuxProcess):
    def _take_stock(self) -> None:
        """Called as each process ends."""

    def _begin(self) -> None:
        self._living, self._most = {self.pid}, 1
        self._ended: set[int] = set()  # but perhaps not yet waited for
        self._lenders: set[int] = set()  # threads that have lent their memory to a child, by vfork
        self._shared: list[int] = []  # the size of each piece of shared memory that was asked for
        self._spent, self._peak = 0.0, 0  # the time of those that have ended; the memory of all
        self._failure: Exception | None = None
        self._accounts, began = threading.Lock(), threading.Event()
        threading.Thread(target=self._follow, args=[began], daemon=True).start()
        began.wait()
        self._check_tracer()
        self._input.write(b"\n")  # for which it has been waiting

    def _check_tracer(self) -> None:
        if (why := self._failure) and not self.launch.may_fork:
            raise RunnerError(f"could not trace a player, which `limits.processes` needs: {why}")

    def _follow(self, began: threading.Event) -> None:
        try:
            libc.call("ptrace", _SEIZE, self.pid, 0, _OPTIONS)
            began.set()
            while event := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT | _ONLY_OURS):
                with self._accounts, contextlib.suppress(ProcessLookupError):  # it was killed
                    self._attend_to(event.si_pid)
        except ChildProcessError:
            pass  # there is none left
        except Exception as error:
            self._failure = error
            began.set()

    def _attend_to(self, pid: int) -> None:
        cpu = procfs.cpu(pid)  # which is lost once we have waited for it
        found, status, usage = os.wait4(pid, os.WNOHANG | _ONLY_OURS)
        is_stopped, event = os.WIFSTOPPED(status), status >> 16
        self._lenders.discard(pid)
        if is_stopped:  # We may hear of a child first from itself, or first from its parent.
            born = {_message(pid)} - self._ended if event in (_FORK, _VFORK, _CLONE) else set()
            self._living |= {each for each in (pid, *born) if procfs.cpu(each) is not None}
            self._most = max(self._most, len(self._living))
        elif found and cpu is not None:
            self._living.discard(pid)
            self._ended.add(pid)
            self._spent += cpu
            self._peak = max(self._peak, usage.ru_maxrss * 1024)
        is_counted = self.confined and not self.launch.may_fork
        if (is_counted and self._most > self.launch.caps.processes) or self.pid not in self._living:
            for member in self._living:
                os.kill(member, signal.SIGKILL)
        if is_stopped:
            self._resume(pid, event, os.WSTOPSIG(status))

    def _resume(self, pid: int, event: int, number: int) -> None:
        if event == _VFORK:
            self._lenders.add(pid)
        elif event == _EXIT and pid in self._living:
            self._take_stock()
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
            registers[first] = target if target in self._living else _NOBODY
            libc.call("ptrace", _SET_REGISTERS, pid, 1, ctypes.addressof(vector))


def _message(pid: int) -> int:
    """The detail of the event for which it has stopped."""
    message = ctypes.c_ulong()
    libc.call("ptrace", _GET_MESSAGE, pid, 0, ctypes.addressof(message))
    return message.value


class FamilyProcess(_TracedProcess):
    _FORKING = "traced"

    def cpu(self) -> float:
        with self._accounts:
            return self._spent + sum(procfs.cpu(pid) or 0 for pid in self._living)

    def _members(self) -> list[int]:
        return [*self._living]

    def _is_awake(self, thread: int, state: bytes) -> bool:
        return super()._is_awake(thread, state) and thread not in self._lenders

    def _measure(self) -> Reading:
        self._check_tracer()
        with self._accounts:
            _, threads, unlinked, _ = super()._measure()
            self._take_stock()
            # A child's first thread is free, but only until it has ended and is not waited for.
            threads += len(self._ended) - len(self._living) + 1
            return Reading(self._peak, threads, unlinked, self._most)

    def _end(self) -> Ending:
        status, memory = super()._end()
        return Ending(status, max(memory, self._peak))

    def _take_stock(self) -> None:
        self._ended = {pid for pid in self._ended if procfs.cpu(pid) is not None}
        if (now := self._weigh()) > self._peak:
            # If a process leaves while they are read, what it shared may be counted twice.
            self._peak = max(self._peak, min(now, self._weigh()))

    def _weigh(self) -> int:
        """Each process counts at its own peak, but the pages that they share count once."""
        lent = {procfs.field(procfs.read(f"/proc/{x}/status"), b"Tgid:") for x in self._lenders}
        own = libraries = 0
        pieces: set[int] = set()
        for entry, status in procfs.living([*self._living - lent]).items():
            pages = procfs.read(f"{entry}/smaps_rollup")  # once, since it may be freeing some
            now = procfs.field(pages, b"Rss:") or procfs.field(status, b"VmRSS:")
            share = procfs.field(pages, b"Pss_Anon:") or procfs.field(status, b"RssAnon:")
            own += max(procfs.field(status, b"VmHWM:") - now, 0) + share
            libraries = max(libraries, procfs.field(status, b"RssFile:"))
            pieces |= procfs.mapped(entry, "/dev/zero")
        # A piece is kept whole while any page of it is mapped, and nothing says which one it is.
        return (own + libraries) * 1024 + sum(sorted(self._shared, reverse=True)[: len(pieces)])


class BuildProcess(_TracedProcess):
    """It must work where tracing is forbidden, so it is measured by looking alone."""

    _FORKING = "free"
    _cpu = 0.0

    def _take_stock(self) -> None:
        """A linker's chmod does nothing in the sandbox, and the build may want to run its work."""
        for path, facts in folders.walk(str(self.folder)) if self.confined else ():
            if not facts.st_mode & 0o100:
                with contextlib.suppress(OSError):  # it has been removed meanwhile
                    os.chmod(path, facts.st_mode & 0o777 | 0o100)

    def _is_awake(self, thread: int, state: bytes) -> bool:
        return state == b"R"  # a parent that waits after vfork is in state D too

    def _members(self) -> list[int]:
        members = []
        for pid in map(int, filter(str.isdigit, procfs.listing("/proc"))):
            with contextlib.suppress(OSError):
                if os.getsid(pid) == self.pid:
                    members.append(pid)
        return members

    def cpu(self) -> float:
        # These are each one's own time, and its ended children's.
        ticks = (int(x) for pid in self._members() for x in procfs.stat(f"/proc/{pid}")[11:15])
        self._cpu = max(self._cpu, sum(ticks) / os.sysconf("SC_CLK_TCK"))
        return self._cpu
