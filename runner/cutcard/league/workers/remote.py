"""What runs inside a Dask worker. It plays through a local pool, so confinement is the same.

A visit is one run's files and processes on one worker.
"""

import shutil
import tempfile
import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

from cutcard.core.notes import Notes
from cutcard.match.spec import MatchSpec
from cutcard.programs.cache import code_version
from cutcard.programs.intake.files import Files
from cutcard.programs.snapshots import Snapshots
from cutcard.sandbox.sandbox import Sandbox

from .equipment import Equipment
from .pool import Finished, Pool
from .worker import Failure

ABANDONED_AFTER = 120  # seconds without word from a runner, which may have been killed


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
