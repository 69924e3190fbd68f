"""Play matches in worker processes on this machine.

`multiprocessing` would not do. Its forks would hold the seed and every id, its spawns run the
caller's script again, and its workers outlive a parent that is killed.
"""

import contextlib
import os
import pickle
import queue
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

from cutcard.core.notes import Note, Notes
from cutcard.match.blame import describe_status
from cutcard.match.result import MatchResult
from cutcard.match.spec import MatchSpec
from cutcard.sandbox.environment import APART, python_running

from .worker import Failure

Finished = MatchResult | Failure
_TIME_TO_LEAVE = 1.2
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
    def __init__(self, jobs: int, snapshots: Path, notes: Notes) -> None:
        self.jobs, self.snapshots, self.notes = jobs, snapshots, notes
        self._workers = [_Worker(snapshots) for _ in range(jobs)]
        self._idle: queue.LifoQueue[_Worker] = queue.LifoQueue()  # so that none starts needlessly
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
                    return worker.play(spec)
                except ChildProcessError as death:
                    facts = {"how": str(death), "match": spec.id}
                    if attempt == 1 and not worker.dismissed:
                        wording = _DIED + "; playing it again"
                        self.notes.add(Note.of("worker_died", wording, **facts))
            return Failure(spec.id, f"{_DIED.format(**facts)}, twice")
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.dismiss()
        deadline = time.monotonic() + _TIME_TO_LEAVE
        for worker in self._workers:
            worker.wait(deadline)
        self._threads.shutdown()


class _Worker:
    def __init__(self, snapshots: Path) -> None:
        self._command = [*python_running("cutcard.league.workers.worker", "main()"), str(snapshots)]
        self._process: subprocess.Popen[bytes] | None = None
        self.dismissed = False

    def play(self, spec: MatchSpec) -> Finished:
        if self._process is None and not self.dismissed:
            try:
                pipe = subprocess.PIPE
                self._process = subprocess.Popen(self._command, stdin=pipe, stdout=pipe, **APART)
            except OSError as error:
                return Failure(spec.id, f"could not start a worker process: {error}")
        process = self._process
        if self.dismissed or process is None:
            self.dismiss()  # it may have been dismissed while it was starting
            return Failure(spec.id, "the run was stopped")
        assert process.stdin and process.stdout
        try:
            pickle.dump(spec, process.stdin)
            process.stdin.flush()
            finished: Finished = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self.wait(time.monotonic() + _TIME_TO_LEAVE)
            how = describe_status(process.returncode).replace("closed its stdout or ", "")
            raise ChildProcessError(how) from None
        return finished

    def dismiss(self) -> None:
        self.dismissed = True
        if (process := self._process) and process.stdin:
            with contextlib.suppress(OSError):
                process.stdin.close()

    def wait(self, deadline: float) -> None:
        if process := self._process:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(max(deadline - time.monotonic(), 0))
            process.kill()
            with contextlib.suppress(OSError), process:  # closes its pipes and reaps it
                self._process = None
