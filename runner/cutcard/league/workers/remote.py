"""What runs inside a Dask worker. It plays through a local pool, so confinement is the same.

A visit is one run's files and processes on one worker.
"""

from __future__ import annotations

import contextlib
import os
import pkgutil
import platform
import re
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cutcard.cache import code_version
from cutcard.core.notes import Notes
from cutcard.match.commands import is_own_file
from cutcard.match.spec import MatchSpec
from cutcard.programs.intake.files import Files
from cutcard.programs.snapshots import Snapshots
from cutcard.sandbox import readable
from cutcard.sandbox.imports import modules_of
from cutcard.sandbox.sandbox import Sandbox

from .pool import Finished, Pool
from .worker import Failure

ABANDONED_AFTER = 120  # seconds without word from a runner, which may have been killed


@dataclass(frozen=True)
class Equipment:
    """What a machine has for players to use.

    A player that fails for want of something looks just like one with a fault of its own. So a
    match goes only to a machine that would treat its players as the runner's would.
    """

    python: str  # such as 3.11
    modules: frozenset[str]  # the top-level ones that a player can import
    java: int  # 0 if there is none
    processor: str
    libc: tuple[int, ...]

    @classmethod
    def here(cls) -> Equipment:
        roots = readable.python_roots()
        paths = [path for path in sys.path if readable.root_of(os.path.realpath(path), roots)]
        found = {each.name for each in pkgutil.iter_modules(paths)}
        return cls(
            python=".".join(platform.python_version_tuple()[:2]),
            modules=frozenset({*found, *sys.builtin_module_names, "cutcard"}),
            java=_java_version(),
            processor=f"{sys.platform} on {platform.machine()}",
            libc=tuple(map(int, re.findall(r"\d+", platform.libc_ver()[1]))),
        )

    def differences(self, ours: Equipment, spec: MatchSpec, snapshots: Path) -> Iterator[str]:
        """How it differs from the machine that built the players, where that bears on the match."""
        names = {name.partition(".")[0] for name in spec.terms.preload}
        names |= {"pytest"} if spec.tests else set()
        names.update(*(modules_of(snapshots / digest).imported for digest in spec.snapshots))
        for name in sorted(names & (self.modules ^ ours.modules)):
            yield f"lacks {name}" if name in ours.modules else f"has {name}, unlike this machine"
        for program in (seat.program for seat in spec.seats):
            if program.python or not program.arguments:
                continue
            if program.arguments[0] == "java" and self.java < ours.java:
                yield f"lacks Java {ours.java} or later"
            elif is_own_file(program.arguments[0], snapshots / program.digest):
                if self.processor != ours.processor:
                    yield f"is {self.processor}, and programs were built for {ours.processor}"
                elif self.libc < ours.libc:
                    yield "has an older C library than programs were built with"


def _java_version() -> int:
    """From the file that a JDK keeps beside bin/, since starting Java takes longer."""
    if java := shutil.which("java"):
        with contextlib.suppress(OSError):
            release = (Path(java).resolve().parents[1] / "release").read_bytes()
            if found := re.search(rb'JAVA_VERSION="(\d+)', release):
                return int(found[1])
    return 0


def credentials() -> tuple[str, tuple[str, ...]]:
    """The version here, and the guards that hold. Every version must keep this as it is."""
    with Sandbox() as sandbox:
        return code_version(), sandbox.guards


def equipment() -> Equipment:
    return Equipment.here()


class _Visit:
    def __init__(self, worker: Any) -> None:
        # Dask clears its own folder even after a worker is killed.
        self.folder = Path(tempfile.mkdtemp(prefix="cutcard-", dir=worker.local_directory))
        self.pool = Pool(worker.state.nthreads, self.folder, Notes())
        self.timer: threading.Timer | None = None


_visits: dict[tuple[str, str], _Visit] = {}


def stay(run: str, dask_worker: Any) -> bool:
    """Begin a visit, or prolong it. Gives whether it is new, and so has no files."""
    key = (run, dask_worker.address)
    is_new = key not in _visits
    visit = _visits[key] = _visits.get(key) or _Visit(dask_worker)
    if visit.timer:
        visit.timer.cancel()
    visit.timer = threading.Timer(ABANDONED_AFTER, leave, [run, dask_worker])
    visit.timer.daemon = True
    visit.timer.start()
    return is_new


def receive(run: str, files: Files, dask_worker: Any) -> None:
    Snapshots(_visits[run, dask_worker.address].folder).add(files)


def play(run: str, address: str, spec: MatchSpec) -> Finished:
    finished = _visits[run, address].pool.play_one(spec)
    if isinstance(finished, Failure) and not finished.by_game:
        return replace(finished, reason=f"on the worker {address}, {finished.reason}")
    return finished


def leave(run: str, dask_worker: Any) -> None:
    if visit := _visits.pop((run, dask_worker.address), None):
        if visit.timer:
            visit.timer.cancel()
        visit.pool.close()
        shutil.rmtree(visit.folder, ignore_errors=True)
