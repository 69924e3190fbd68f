"""The limits that the kernel enforces, and whether those that we inherit leave room for them."""

import os
import resource
from collections.abc import Iterator
from typing import Any

from cutcard.sdk._host import THREAD_STACK

# The runner polls for the memory and threads in use, and names the limit that was broken. The
# kernel counts what is only reserved, such as a large stack, so it is just a backstop for a burst.
_SPARE_DATA = 2**30  # besides a stack for each thread
_SPARE_ADDRESSES = 8 * 2**30  # this also bounds the main stack, which is not data
_SPARE_THREADS = 16


def apply(request: dict[str, Any], own_count: bool) -> None:
    """Without its `own_count`, a process's threads are counted with all that its user runs."""
    threads = request["threads"] + request["processes"] - 1
    memory = request["memory"] + threads * THREAD_STACK
    limits = {
        resource.RLIMIT_FSIZE: request["disk"] + 1,  # so that a full file shows the breach
        resource.RLIMIT_NOFILE: request["open_files"],
        resource.RLIMIT_DATA: memory + _SPARE_DATA,
    }
    if request["python"]:  # a JVM or Node reserves far more addresses than this
        limits[resource.RLIMIT_AS] = memory + _SPARE_ADDRESSES
    if own_count:
        limits[resource.RLIMIT_NPROC] = threads + _SPARE_THREADS
    for which in (resource.RLIMIT_AS, resource.RLIMIT_CPU):
        resource.setrlimit(which, (resource.getrlimit(which)[1],) * 2)  # no soft limit of ours
    for which, wanted in limits.items():
        resource.setrlimit(which, (_within(wanted, resource.getrlimit(which)[1]),) * 2)


def widen_stack(memory: int, is_python: bool) -> None:
    """A command is left to `sdk/native/stack.c`, which says why."""
    os.environ["CUTCARD_STACK"] = str(memory)
    if is_python:
        ceiling = resource.getrlimit(resource.RLIMIT_STACK)[1]
        resource.setrlimit(resource.RLIMIT_STACK, (_within(memory, ceiling), ceiling))


def _within(wanted: int, ceiling: int) -> int:
    return wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)


def too_low(memory: int, threads: int, disk: int, open_files: int, seconds: float) -> Iterator[str]:
    """The inherited limits under which an honest player could fail, in `ulimit`'s own terms."""
    memory += threads * THREAD_STACK
    needs = {
        "-f": (resource.RLIMIT_FSIZE, disk, 1024),
        "-n": (resource.RLIMIT_NOFILE, open_files, 1),
        "-d": (resource.RLIMIT_DATA, memory + _SPARE_DATA, 1024),
        "-v": (resource.RLIMIT_AS, memory + _SPARE_DATA, 1024),
        "-u": (resource.RLIMIT_NPROC, threads + _SPARE_THREADS, 1),
        "-t": (resource.RLIMIT_CPU, int(seconds) + 1, 1),
    }
    for flag, (which, needed, unit) in needs.items():
        ceiling = resource.getrlimit(which)[1]
        if ceiling != resource.RLIM_INFINITY and ceiling < needed:
            yield f"`ulimit {flag}` is {ceiling // unit}, and players need {-(-needed // unit)}"
