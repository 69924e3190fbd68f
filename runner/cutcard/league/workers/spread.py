"""Spread long, trusted work over this machine's cores. No player's code may come this way."""

import contextlib
import os
import pickle
import queue
import subprocess
import sys
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from cutcard.core.context import Context
from cutcard.core.notes import Note, Notes
from cutcard.sandbox.environment import python_running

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
    idle: queue.SimpleQueue[_Process] = queue.SimpleQueue()

    def hand_out(task: Task) -> Any:
        process = idle.get()
        try:
            return process.do(task)
        finally:
            idle.put(process)

    with contextlib.ExitStack() as stack:
        threads = ThreadPoolExecutor(processes)
        stack.callback(threads.shutdown, cancel_futures=True)  # after its processes have ended
        for _ in range(processes):
            idle.put(process := _Process(work))
            stack.callback(process.end)
        for task, result in zip(tasks, threads.map(hand_out, tasks), strict=True):
            if result is None:
                result = work(task)
                notes.add(_FAILED)
            yield result


class _Process:
    def __init__(self, work: object) -> None:
        self._unsent = pickle.dumps(work)
        self._process = None
        with contextlib.suppress(OSError):
            command, pipe = python_running(__name__, "_serve()"), subprocess.PIPE
            self._process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
            )

    def do(self, task: object) -> Any:
        """Gives None if the process has failed, now or earlier."""
        if (process := self._process) and process.stdin and process.stdout:
            with contextlib.suppress(OSError, EOFError, ValueError, pickle.UnpicklingError):
                request, self._unsent = self._unsent + pickle.dumps(task), b""
                process.stdin.write(request)
                process.stdin.flush()
                return pickle.load(process.stdout)
        return None

    def end(self) -> None:
        if process := self._process:
            with contextlib.suppress(OSError), process:  # closes its pipes and reaps it
                process.kill()


def _serve() -> None:
    """Any error ends it, and so does the end of either pipe."""
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    for stream in (sys.stdin, sys.stdout):  # or a plugin that prints would spoil the replies
        os.dup2(os.open(os.devnull, os.O_RDWR), stream.fileno())
    try:
        work = pickle.load(requests)
        while True:
            pickle.dump(work(pickle.load(requests)), replies)
            replies.flush()
    finally:
        os._exit(1)  # without waiting for a plugin's threads
