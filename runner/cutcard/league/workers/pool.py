"""Play matches in worker processes on this machine."""

import contextlib
import os
import queue
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

from cutcard.core.notes import Note, Notes
from cutcard.match.result import MatchResult
from cutcard.match.spec import MatchSpec
from cutcard.sandbox.sandbox import Sandbox

from .child import TIME_TO_LEAVE, Child
from .worker import Failure

Finished = MatchResult | Failure
_WORKER = "cutcard.league.workers.worker"
_DIED = "a worker process {how} during match {match}"


class Executor(Protocol):
    def play(self, specs: Iterator[MatchSpec]) -> Iterator[list[Finished]]:
        """Results in any order, in batches of all that are ready."""

    def close(self) -> None: ...


def usable_cores() -> int:
    """The cores that this process may run on, less any that a container's quota takes away."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with contextlib.suppress(OSError, ValueError):
            text = " ".join(Path("/sys/fs/cgroup", name).read_text() for name in files)
            quota, period = map(int, text.split())
            if quota > 0:
                cores = min(cores or 1, -(-quota // period))
    return cores or 1


class Pool:
    def __init__(
        self, jobs: int, snapshots: Path, notes: Notes, tested: Sandbox | None = None
    ) -> None:
        """A worker whose sandbox has the layers of `tested` need not try its guards again."""
        self.jobs, self.snapshots, self.notes = jobs, snapshots, notes
        guards = {tuple(tested.layers): tested.guards} if tested else {}
        self._workers = [Child(_WORKER, (snapshots, guards)) for _ in range(jobs)]
        self._idle: queue.LifoQueue[Child] = queue.LifoQueue()  # so that none starts needlessly
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(jobs)

    def play(self, specs: Iterator[MatchSpec]) -> Iterator[list[Finished]]:
        done: queue.SimpleQueue[Callable[[], Finished]] = queue.SimpleQueue()
        under_way = 0
        while True:
            # A few in hand for each worker, so that none waits while results are stored.
            while under_way < 4 * len(self._workers) and (spec := next(specs, None)):
                future = self.submit(spec)
                future.add_done_callback(lambda finished: done.put(finished.result))
                under_way += 1
            if not under_way:
                return
            batch = [done.get()()]
            while not done.empty():
                batch.append(done.get()())
            under_way -= len(batch)
            yield batch

    def submit(self, spec: MatchSpec) -> Future[Finished]:
        return self._threads.submit(self.play_one, spec)

    def play_one(self, spec: MatchSpec) -> Finished:
        """Several threads may call this at once."""
        worker = self._idle.get()
        try:
            for attempt in (1, 2):
                try:
                    finished: Finished = worker.ask(spec)
                    return finished
                except ChildProcessError as death:
                    if worker.dismissed:
                        return Failure(spec.id, "the run was stopped")
                    facts = {"how": str(death), "match": spec.id}
                    if attempt == 1:
                        wording = _DIED + "; playing it again"
                        self.notes.add(Note.of("worker_died", wording, **facts))
            return Failure(spec.id, f"{_DIED.format(**facts)}, twice")
        except OSError as error:
            return Failure(spec.id, f"could not start a worker process: {error}")
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.dismiss()
        deadline = time.monotonic() + TIME_TO_LEAVE
        for worker in self._workers:
            worker.wait(deadline)
        self._threads.shutdown()
