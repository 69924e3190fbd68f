"""A worker process: its work and then each task come on stdin, and the results go to stdout.

The end of stdin means that the runner has finished, been interrupted or died. In each case
the worker stops at once, even in mid-match.
"""

import _thread
import contextlib
import itertools
import os
import pickle
import queue
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self

from cutcard.core import Game
from cutcard.core.text import CutcardError, DiskFull, GameError
from cutcard.match.play import play_match
from cutcard.match.result import MatchResult
from cutcard.match.spec import MatchSpec
from cutcard.plugins import game_in_a_copy
from cutcard.sandbox.sandbox import Sandbox

Work = contextlib.AbstractContextManager[Callable[[Any], object]]  # it does one task at each call
_TIME_TO_TIDY_UP = 1.0


@dataclass(frozen=True)
class Failure:
    """A match that was not scored, through no player's fault."""

    id: str
    reason: str
    by_game: bool = False  # and so it says nothing against other matches
    stops_all: bool = False  # since every other match would fail too
    suspects: tuple[str, ...] = ()  # the entrants who may have made the game fail
    answers: str = ""  # that were given before it did

    @classmethod
    def of(cls, spec: MatchSpec, error: Exception) -> Self:
        if not isinstance(error, GameError):
            return cls(spec.id, str(error), stops_all=isinstance(error, DiskFull))
        return cls(spec.id, str(error), True, False, spec.suspects(error.seats), error.answers)


class Worker:
    """Plays one match after another, keeping what they can share."""

    def __init__(self, snapshots: Path, guards: dict[tuple[str, ...], tuple[str, ...]]) -> None:
        self._snapshots = snapshots
        self._guards = guards  # that held for the runner, by the layers of its sandbox
        self._sandboxes: dict[bool, Sandbox] = {}
        self._games: dict[object, Game] = {}

    def __call__(self, spec: MatchSpec) -> MatchResult | Failure:
        terms = spec.terms
        # Not the whole of the terms, or each of a check's trials would load the plugin again.
        key = (terms.game, terms.version, repr(terms.setup.rules), terms.plugins)
        try:
            if terms.confined not in self._sandboxes:
                new = self._sandboxes[terms.confined] = Sandbox(terms.confined)
                if held := self._guards.get(tuple(new.layers)):
                    new.guards = held
            sandbox = self._sandboxes[terms.confined]
            if key not in self._games:  # only the latest is kept, since we work in its folder
                self._games = {key: game_in_a_copy(terms.kept_in(self._snapshots), sandbox)}
            return play_match(spec, self._games[key], sandbox, self._snapshots)
        except (CutcardError, OSError) as error:
            if not isinstance(error, GameError):
                self.close()  # the next match gets a fresh sandbox, in case this one was the cause
            return Failure.of(spec, error)

    def close(self) -> None:
        self._games.clear()
        os.chdir(os.sep)  # out of the game's folder, which goes with its sandbox
        while self._sandboxes:
            self._sandboxes.popitem()[1].close()


def main() -> None:
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    os.dup2(2, 1)  # a plugin may print
    # On Windows, loading a library such as NumPy looks at stdin, and waits for whoever reads it.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits "ignore"
    tasks: queue.SimpleQueue[object] = queue.SimpleQueue()
    stopping = contextlib.suppress(KeyboardInterrupt, BrokenPipeError, EOFError)
    with stopping, replies, take_a_core(), pickle.load(requests) as work:
        try:
            threading.Thread(target=_listen, args=(requests, tasks), daemon=True).start()
            while (task := tasks.get()) is not None:
                pickle.dump(work(task), replies)
                replies.flush()
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # so that it tidies up to the end
    os._exit(0)


def _listen(requests: IO[bytes], tasks: queue.SimpleQueue[object]) -> None:
    with contextlib.suppress(EOFError, pickle.UnpicklingError):
        while True:
            tasks.put(pickle.load(requests))
    _thread.interrupt_main()
    tasks.put(None)
    time.sleep(_TIME_TO_TIDY_UP)
    os._exit(1)


@contextlib.contextmanager
def take_a_core() -> Iterator[None]:
    """Pin this thread, and the players that it starts, to the core with the fewest workers.

    A referee and its players take turns, so on one core they never wait to be woken, which
    is several times faster. A claim is the name of a socket that nobody listens on: every run
    on the machine sees it, and it goes when its process does.
    """
    with contextlib.ExitStack() as stack:
        if sys.platform == "linux":
            cores = os.sched_getaffinity(0)
            with contextlib.suppress(OSError):
                claim = stack.enter_context(socket.socket(socket.AF_UNIX))
                for crowd, core in itertools.product(range(64), sorted(cores)):
                    with contextlib.suppress(OSError):
                        claim.bind(f"\0cutcard-core-{core}-{crowd}")
                        os.sched_setaffinity(0, {core})
                        stack.callback(os.sched_setaffinity, 0, cores)
                        break
        yield
