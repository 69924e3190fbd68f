"""Spread long, trusted work over this machine's cores. No player's code may come this way."""

import contextlib
import os
import pickle
import queue
import subprocess
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from cutcard.core.context import Context
from cutcard.core.notes import Note, Notes

from .child import Child, own_pipes

Task = TypeVar("Task")
Result = TypeVar("Result")

WORTH_A_PROCESS = 1.0  # seconds of work, since a process takes a good part of that to start
_FAILED = Note.of(
    "worker_failed", "a worker process failed, so its work is done without it, which takes longer"
)


def spread(
    work: Callable[[Task], Result], tasks: Sequence[Task], context: Context
) -> Generator[Result, None, None]:
    """Like `map`, but it starts processes once the first tasks show that they will pay.

    `work` must pickle, and never give None. Whatever a process fails to do is done here, so the
    results and the errors are just those of `map`. Close the iterator to end the processes.
    """
    began = time.perf_counter()
    for done, task in enumerate(tasks, 1):
        yield work(task)
        seconds_left = (time.perf_counter() - began) / done * (len(tasks) - done)
        processes = min(context.jobs, len(tasks) - done, int(seconds_left / WORTH_A_PROCESS))
        if processes > 1:
            yield from _in_processes(work, tasks[done:], processes, context.notes)
            return


def _in_processes(
    work: Callable[[Task], Result], tasks: Sequence[Task], processes: int, notes: Notes
) -> Iterator[Result]:
    idle: queue.SimpleQueue[Child] = queue.SimpleQueue()

    def hand_out(task: Task) -> Any:
        process = idle.get()
        try:
            return process.ask(task)
        except OSError:
            process.end()  # another in its place would most likely fail too
            return None
        finally:
            idle.put(process)

    with contextlib.ExitStack() as stack:
        threads = ThreadPoolExecutor(processes)
        stack.callback(threads.shutdown, cancel_futures=True)  # after its processes have ended
        for _ in range(processes):
            idle.put(process := Child(__name__, work, stderr=subprocess.DEVNULL))
            stack.callback(process.end)
        for task, result in zip(tasks, threads.map(hand_out, tasks), strict=True):
            if result is None:
                result = work(task)
                notes.add(_FAILED)
            yield result


def main() -> None:
    """Any error ends it, and so does the end of either pipe."""
    requests, replies = own_pipes()
    try:
        work = pickle.load(requests)
        while True:
            pickle.dump(work(pickle.load(requests)), replies)
            replies.flush()
    finally:
        os._exit(1)  # without waiting for a plugin's threads
