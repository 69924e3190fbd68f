"""One running program, on any system."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from cutcard.core.text import size

from . import folder as folders
from .own_clock import OwnClock

OPEN_FILES = 256


@dataclass(frozen=True)
class Caps:
    memory: int
    threads: int
    disk: int  # for any one file, and for all that the process adds to its folder
    log: int
    processes: int = 1  # at once. The other caps are for all of them together


@dataclass(frozen=True)
class Launch:
    files: Path  # copied into the process's own folder
    arguments: tuple[str, ...]  # a command, or else the arguments of the SDK's host
    caps: Caps
    python: bool = False
    may_fork: bool = False  # for compilers, whose processes are not counted
    tools: tuple[str, ...] = ()  # further paths that it may read
    preload: tuple[str, ...] = ()  # packages that a Python player may find already imported
    main: str = "cutcard.sdk._host"  # the module whose `main` a Python process runs
    folder: folders.Folder | None = None  # in place of a copy of `files`; it outlasts the process
    clock: OwnClock | None = None  # in place of the wall clock


class Reading(NamedTuple):
    memory: int
    threads: int
    unlinked: int  # bytes in files that are open but deleted
    processes: int = 1


class Ending(NamedTuple):
    status: int  # the exit status, or minus the signal that ended it
    memory: int  # at its peak


class CannotExecute(Exception):
    """The command is missing or is not a program."""


class Breach(NamedTuple):
    cap: str  # processes, memory, threads or disk
    words: str  # to follow the name of whoever did it


def over_memory(used: int, caps: Caps) -> Breach:
    return Breach("memory", f"used {size(used)} of memory; the limit is {size(caps.memory)}")


class Log:
    """The start and the end of its stderr, which have the first error and the last words."""

    def __init__(self, cap: int) -> None:
        self._half = cap // 2
        self._head = bytearray()
        self._tail = bytearray()
        self._total = self._told = 0

    def add(self, data: bytes) -> None:
        self._total += len(data)
        room = self._half - len(self._head)
        self._head += data[:room]
        self._tail += data[room:]
        del self._tail[: -self._half]

    def news(self) -> str:
        """What was added since the last call, as far as it has been kept."""
        fresh, self._told = self._total - self._told, self._total
        kept = self._head + self._tail
        if self._total > len(kept):
            fresh = min(fresh, len(self._tail))
        return kept[len(kept) - fresh :].decode(errors="backslashreplace")

    def text(self) -> str:
        lost = self._total - len(self._head) - len(self._tail)
        notice = f"\n[cutcard: the log is capped; {lost:,} bytes are left out here]\n"
        gap = notice.encode() if lost else b""
        return (self._head + gap + self._tail).decode(errors="backslashreplace")


class Controls(Protocol):
    """Each system's own. None blocks for longer than it is told to, whatever the program does."""

    pid: int

    def send(self, data: bytes) -> bytes:
        """Write what fits to its stdin, and give back the rest."""

    def receive(self, patience: float) -> bytes | None:
        """Some of its stdout; b"" at the end; None if none came, which may be said early."""

    def catch_up_on_log(self) -> None:
        """Take in what it wrote to stderr before its last reply."""

    def cpu(self) -> float:
        """The seconds of CPU time that it has used."""

    def asleep(self) -> bool:
        """Whether it is idle by its own choice, rather than running or waiting for its turn."""

    def has_ended(self) -> bool: ...

    def hang_up(self) -> None:
        """Close its stdin."""

    def pause(self, paused: bool) -> None:
        """Freeze it, or let it go on."""

    def kill(self) -> None: ...

    def _measure(self) -> Reading: ...

    def _end(self) -> Ending: ...


class Process(Controls):
    def __init__(self, launch: Launch, folder: Path, confined: bool) -> None:
        self.launch, self.folder, self.confined = launch, folder, confined
        self.log = Log(launch.caps.log)
        lasting = launch.folder
        self._given = lasting.given if lasting else folders.fill(str(folder), str(launch.files))
        self._ending: Ending | None = None

    def cut_lifeline(self) -> None:
        """Do to it what the runner's death would do. Only Linux has a lifeline."""

    def breach(self) -> Breach | None:
        if not self.confined or self.is_stopped:
            return None
        caps, now = self.launch.caps, self._measure()
        if now.processes > caps.processes:
            words = f"ran {now.processes} processes at once, counting its first"
            return Breach("processes", f"{words}; the limit is {caps.processes}")
        if now.memory > caps.memory:
            return over_memory(now.memory, caps)
        if now.threads > caps.threads:
            return Breach("threads", f"ran {now.threads} threads; the limit is {caps.threads}")
        allowed = self._given + caps.disk - now.unlinked
        if folders.size(str(self.folder), allowed) > allowed:
            return Breach("disk", f"wrote more than the disk limit of {size(caps.disk)}")
        return None

    @property
    def is_stopped(self) -> bool:
        """If so, its id may have passed to another process."""
        return self._ending is not None

    def stop(self) -> Ending:
        """End it if it has not ended. Its folder stays until `close`."""
        if self._ending is None:
            self._ending = self._end()
        return self._ending

    def close(self) -> None:
        try:
            self.stop()
        finally:
            if not self.launch.folder:
                folders.remove(str(self.folder))
