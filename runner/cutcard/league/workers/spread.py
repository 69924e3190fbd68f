"""Spread long, trusted work over this machine's cores. No player's code may come this way."""

import contextlib
import subprocess
import time
from collections.abc import Callable, Generator, Sequence
from typing import TypeVar

from cutcard.core.context import Context
from cutcard.core.notes import Note

from .pool import Crew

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

    `work` must pickle. If a process fails, the rest is done here, so the results and the errors
    are just those of `map`. Close the iterator to end the processes.
    """
    began, done, processes = time.perf_counter(), 0, 0
    while done < len(tasks) and processes <= 1:
        yield work(tasks[done])
        done += 1
        seconds_left = (time.perf_counter() - began) / done * (len(tasks) - done)
        processes = min(context.jobs, len(tasks) - done, int(seconds_left / WORTH_A_PROCESS))
    if processes > 1:
        crew = Crew(processes, contextlib.nullcontext(work), stderr=subprocess.DEVNULL)
        with contextlib.ExitStack() as stack, contextlib.suppress(OSError):
            stack.callback(crew.close, patience=0)
            for result in crew.threads.map(crew.ask, tasks[done:]):
                yield result
                done += 1
    if done < len(tasks):
        yield from map(work, tasks[done:])
        context.notes.add(_FAILED)
