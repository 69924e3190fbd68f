"""Worker processes on this machine.

`multiprocessing` would not do. Its forks would hold the seed and every id, its spawns run the
caller's script again, and its workers outlive a parent that is killed.
"""

import contextlib
import os
import pickle
import queue
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired
from typing import Any, TypeVar

from cutcard.core.text import Context, Note, Notes
from cutcard.match.blame import describe_status
from cutcard.match.result import MatchResult
from cutcard.match.spec import MatchSpec
from cutcard.sandbox.environment import APART, python_running
from cutcard.sandbox.sandbox import Sandbox

from .worker import Failure, Work, Worker

Finished = MatchResult | Failure
Task = TypeVar("Task")
Result = TypeVar("Result")
WORTH_A_PROCESS = 1.0  # seconds of work, since a process takes a good part of that to start
_TIME_TO_LEAVE = 1.2
_DIED = "a worker process {how} during match {match}"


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


class Crew:
    """Processes that each have a copy of `work`. One starts only when all the others are busy."""

    def __init__(self, jobs: int, work: Work, stderr: int | None = None) -> None:
        self.jobs, self.threads = jobs, ThreadPoolExecutor(jobs)
        self._work, self._stderr = pickle.dumps(work), stderr
        self._started: list[Popen[bytes]] = []
        self._idle: list[Popen[bytes]] = []
        self._lock, self._is_closed = threading.Lock(), False

    def ask(self, task: object, afresh: bool = False) -> Any:
        """Raises ChildProcessError if its process dies, and another OSError if none can start."""
        request = pickle.dumps(task)
        with self._lock:
            if self._is_closed:
                raise ChildProcessError("was dismissed")
            if afresh or not self._idle:
                command, request = python_running(Worker.__module__, "main()"), self._work + request
                process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=self._stderr, **APART)
                self._started.append(process)
            else:
                process = self._idle.pop()
        assert process.stdin and process.stdout
        try:
            process.stdin.write(request)
            process.stdin.flush()
            reply = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            _end(process, time.monotonic() + _TIME_TO_LEAVE)
            how = describe_status(process.returncode).replace("closed its stdout or ", "")
            raise ChildProcessError(how) from None
        self._idle.append(process)
        return reply

    def close(self, patience: float = _TIME_TO_LEAVE) -> None:
        with self._lock:
            self._is_closed = True
        self.threads.shutdown(wait=False, cancel_futures=True)
        for process in self._started:
            assert process.stdin
            with contextlib.suppress(OSError):
                process.stdin.close()
        deadline = time.monotonic() + patience
        for process in self._started:
            _end(process, deadline)
        self.threads.shutdown()


def _end(process: Popen[bytes], deadline: float) -> None:
    with contextlib.suppress(TimeoutExpired):
        process.wait(max(deadline - time.monotonic(), 0))
    with contextlib.suppress(OSError), process:  # closes its pipes and reaps it
        process.kill()


class Pool(Crew):
    def __init__(
        self, jobs: int, snapshots: Path, notes: Notes, tested: Sandbox | None = None
    ) -> None:
        """A worker whose sandbox has the layers of `tested` need not try its guards again."""
        guards = {tuple(tested.layers): tested.guards} if tested else {}
        super().__init__(jobs, contextlib.closing(Worker(snapshots, guards)))
        self.snapshots, self.notes = snapshots, notes

    def play(self, specs: Iterator[MatchSpec]) -> Iterator[list[Finished]]:
        """Results in any order, in batches of all that are ready."""
        done: queue.SimpleQueue[Callable[[], Finished]] = queue.SimpleQueue()
        under_way = 0
        while True:
            # A few in hand for each worker, so that none waits while results are stored.
            while under_way < 4 * self.jobs and (spec := next(specs, None)):
                self.submit(spec).add_done_callback(lambda finished: done.put(finished.result))
                under_way += 1
            if not under_way:
                return
            batch = [done.get()()]
            batch += [done.get()() for _ in range(done.qsize())]
            under_way -= len(batch)
            yield batch

    def submit(self, spec: MatchSpec) -> Future[Finished]:
        return self.threads.submit(self.play_one, spec)

    def play_one(self, spec: MatchSpec) -> Finished:
        """Several threads may call this at once."""
        for is_again in (False, True):
            try:
                finished: Finished = self.ask(spec, afresh=is_again)
                return finished
            except ChildProcessError as death:
                if self._is_closed:
                    return Failure(spec.id, "the run was stopped")
                facts = {"how": str(death), "match": spec.id}
                if not is_again:
                    self.notes.add(Note.of("worker_died", _DIED + "; playing it again", **facts))
            except OSError as error:
                return Failure(spec.id, f"could not start a worker process: {error}")
        return Failure(spec.id, f"{_DIED.format(**facts)}, twice")


def spread(
    work: Callable[[Task], Result], tasks: Sequence[Task], context: Context
) -> Generator[Result, None, None]:
    """Like `map`, but it starts processes once the first tasks show that they will pay.

    `work` must pickle, and run no player's code. If a process fails, the rest is done here, so
    the results and the errors are just those of `map`. Close the iterator to end the processes.
    """
    began, done, processes = time.perf_counter(), 0, 0
    while done < len(tasks) and processes <= 1:
        yield work(tasks[done])
        done += 1
        seconds_left = (time.perf_counter() - began) / done * (len(tasks) - done)
        processes = min(context.jobs, len(tasks) - done, int(seconds_left / WORTH_A_PROCESS))
    if processes > 1:
        crew = Crew(processes, contextlib.nullcontext(work), stderr=DEVNULL)
        with contextlib.ExitStack() as stack, contextlib.suppress(OSError):
            stack.callback(crew.close, patience=0)
            for result in crew.threads.map(crew.ask, tasks[done:]):
                yield result
                done += 1
    if done < len(tasks):
        yield from map(work, tasks[done:])
        context.notes.add(Note.of("worker_failed"))
