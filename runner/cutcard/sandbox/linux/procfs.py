"""Read what /proc says of a process, which may end between any two looks at it."""

import contextlib
import os
import time
from functools import partial

_GONE = (FileNotFoundError, ProcessLookupError, PermissionError)


def read(path: str) -> bytes:
    try:
        descriptor = os.open(path, os.O_RDONLY)  # a file object would double the cost of a look
        try:
            return b"".join(iter(partial(os.read, descriptor, 1 << 16), b""))
        finally:
            os.close(descriptor)
    except _GONE:
        return b""


def listing(path: str) -> list[str]:
    with contextlib.suppress(*_GONE):
        return os.listdir(path)
    return []


def stat(entry: str) -> list[bytes]:
    """The fields after its name, of which the first is its state."""
    return read(f"{entry}/stat").rpartition(b") ")[2].split() or [b""]


def living(pids: list[int]) -> dict[str, bytes]:
    """The entry and the status of one thread of each, since the first may have ended."""
    found = {}
    for pid in pids:
        for thread in listing(f"/proc/{pid}/task"):
            entry = f"/proc/{pid}/task/{thread}"
            if field(status := read(f"{entry}/status"), b"VmHWM:"):
                found[entry] = status
                break
    return found


def mapped(entry: str, path: str) -> set[int]:
    """The inodes of the deleted files under `path` that it has mapped."""
    deleted = read(f"{entry}/maps").split(b" (deleted)\n")[:-1]
    lines = (before.rpartition(b"\n")[2] for before in deleted)
    return {int(line.split()[4]) for line in lines if os.fsencode(path) in line}


def is_hidden(entry: str) -> bool:
    """A process that runs a program which it may not read can be looked into only by root."""
    with contextlib.suppress(*_GONE):
        if os.geteuid() not in (0, os.stat(f"{entry}/fd").st_uid):
            return bool(field(read(f"{entry}/status"), b"VmHWM:"))  # or it has merely ended
    return False


def field(status: bytes, name: bytes) -> int:
    words = status.partition(b"\n" + name)[2].split(maxsplit=1)
    return int(words[0]) if words else 0


def cpu(pid: int) -> float | None:
    """None for a thread other than the first, and once the process has been waited for."""
    try:
        return time.clock_gettime(~pid << 3 | 2)  # what clock_getcpuclockid would give
    except OSError:
        return None
