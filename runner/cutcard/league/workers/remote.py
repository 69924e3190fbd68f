"""Play matches on the workers of an existing Dask scheduler.

Each task is tied to one worker that has been vetted and has the files. If that worker is lost
the match goes to another: a match is a pure unit of work, so playing it twice changes nothing.
A match that no worker is equipped for is played on this machine.
"""

import contextlib
import logging
import os
import pkgutil
import platform
import queue
import re
import secrets
import shutil
import sys
import tempfile
import threading
import time
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from distributed import Client

from cutcard.cache import code_version
from cutcard.core.text import Note, Notes, RunnerError, one_line
from cutcard.match.commands import is_own_file
from cutcard.match.spec import MatchSpec
from cutcard.programs.intake.files import Files
from cutcard.programs.snapshots import Snapshots, read_tree
from cutcard.sandbox import readable
from cutcard.sandbox.imports import modules_of
from cutcard.sandbox.sandbox import Sandbox

from .pool import Finished, Pool
from .worker import Failure

ABANDONED_AFTER = 120  # seconds without word from a runner, which may have been killed
_CONNECT_SECONDS = 4
_CALL_SECONDS = 60
_WORKERLESS_SECONDS = 15
_ROLL_CALL_SECONDS = 1
_MOST_ATTEMPTS = 3
_RESUME = "A league keeps its finished matches: run again to resume, with or without --cluster"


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
    def here(cls) -> Self:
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

    def differences(self, ours: Self, spec: MatchSpec, snapshots: Path) -> Iterator[str]:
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


# The functions from here to `leave` run inside a Dask worker.
def credentials() -> tuple[str, tuple[str, ...]]:
    """The version here, and the guards that hold. Every version must keep this as it is."""
    with Sandbox() as sandbox:
        return code_version(), sandbox.guards


def equipment() -> Equipment:
    return Equipment.here()


class _Visit:
    """One run's files and processes on one worker. A local pool plays, so confinement is alike."""

    def __init__(self, worker: Any) -> None:
        # Dask clears its own folder even after a worker is killed.
        self.folder = Path(tempfile.mkdtemp(prefix="cutcard-", dir=worker.local_directory))
        self.pool = Pool(worker.state.nthreads, self.folder, Notes())
        self.timer: threading.Timer  # which ends the visit


_visits: dict[tuple[str, str], _Visit] = {}


def stay(run: str, dask_worker: Any) -> bool:
    """Begin a visit, or prolong it. Gives whether it is new, and so has no files."""
    key = (run, dask_worker.address)
    if earlier := _visits.get(key):
        earlier.timer.cancel()
    visit = _visits[key] = earlier or _Visit(dask_worker)
    visit.timer = threading.Timer(ABANDONED_AFTER, leave, [run, dask_worker])
    visit.timer.daemon = True
    visit.timer.start()
    return earlier is None


def receive(run: str, files: Files, dask_worker: Any) -> None:
    Snapshots(_visits[run, dask_worker.address].folder).add(files)


def play(run: str, address: str, spec: MatchSpec) -> Finished:
    finished = _visits[run, address].pool.play_one(spec)
    if isinstance(finished, Failure) and not finished.by_game:
        return replace(finished, reason=f"on the worker {address}, {finished.reason}")
    return finished


def leave(run: str, dask_worker: Any) -> None:
    if visit := _visits.pop((run, dask_worker.address), None):
        visit.timer.cancel()
        visit.pool.close()
        shutil.rmtree(visit.folder, ignore_errors=True)


@dataclass
class _Worker:
    threads: int
    equipment: Equipment
    digests: set[str] = field(default_factory=set)  # of the submissions that it has been sent
    tasks: dict[Any, MatchSpec] = field(default_factory=dict)  # by future

    @property
    def load(self) -> float:
        """It is full at 1: two tasks for each thread, so that none waits for the network."""
        return len(self.tasks) / (2 * self.threads)


class Cluster:
    def __init__(self, address: str, pool: Pool, guards: Sequence[str]) -> None:
        """`guards` must hold on a worker for it to be used. `pool` is this machine's."""
        self._address, self._pool, self._guards = address, pool, guards
        self._here = _Worker(pool.jobs, Equipment.here())
        self._differences: set[str] = set()  # each is told once, however many workers have it
        self._run = secrets.token_hex(8)
        self._workers: dict[str, _Worker] = {}
        self._refusals: dict[str, str] = {}
        self._again: deque[MatchSpec] = deque()
        self._attempts: Counter[str] = Counter()
        self._done: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._last_roll_call = self._last_reminder = 0.0
        for name in ("distributed", "distributed.client"):  # we word their errors ourselves
            logging.getLogger(name).setLevel(logging.CRITICAL)
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except Exception as error:  # Dask raises several kinds for a bad address or certificate
            reason = f"{one_line(str(error.__cause__ or error))}. {_RESUME}"
            raise RunnerError(f"cannot reach a Dask scheduler at {address}: {reason}") from None
        try:  # now, since building a class's submissions can take minutes
            self._last_staffed = time.monotonic()
            self._roll_call()
        except BaseException:
            self.close()
            raise

    def play(self, specs: Iterator[MatchSpec]) -> Iterator[list[Finished]]:
        self._last_staffed = time.monotonic()
        while True:
            if not self._again and (spec := next(specs, None)):
                self._again.append(spec)
            if not self._again and not any(worker.tasks for worker in self._everyone):
                return
            if time.monotonic() - self._last_roll_call > _ROLL_CALL_SECONDS:
                self._roll_call()
            is_handed_out = self._again and self._workers and self._hand_out()
            if not is_handed_out and (batch := self._collect()):
                yield batch

    @property
    def _everyone(self) -> list[_Worker]:
        return [self._here, *self._workers.values()]

    def _hand_out(self) -> bool:
        """Gives the next match to the least busy of those who can play it, if it has room."""
        if all(worker.load >= 1 for worker in self._workers.values()):
            return False
        fit = {a: w.load for a, w in self._workers.items() if self._is_equipped(a, self._again[0])}
        if min(fit.values(), default=self._here.load) >= 1:
            return False
        spec = self._again.popleft()
        if fit:
            self._send(spec, min(fit, key=fit.__getitem__))
        else:
            self._watch(self._here, self._pool.submit(spec), spec)
        return True

    def _is_equipped(self, address: str, spec: MatchSpec) -> bool:
        theirs, ours = self._workers[address].equipment, self._here.equipment
        if theirs == ours:
            return True
        differences = {*theirs.differences(ours, spec, self._pool.snapshots)}
        for each in sorted(differences - self._differences):
            self._pool.notes.add(Note.of("worker_differs", address=address, differs=each))
        self._differences |= differences
        return not differences

    def _roll_call(self) -> None:
        try:
            present = self._client.nthreads(callback_timeout=_CALL_SECONDS)
        except Exception as error:
            raise RunnerError(f"lost the Dask scheduler at {self._address}. {_RESUME}") from error
        for address in self._workers.keys() - present.keys():
            self._drop(address, "worker_lost")
        for address in sorted(present.keys() - self._workers.keys() - self._refusals.keys()):
            if reason := self._admit(address, present[address]):
                refusal = Note.of("worker_refused", address=address, why=reason)
                self._refusals[address] = refusal.text
                self._pool.notes.add(refusal)
        now = self._last_roll_call = time.monotonic()
        if now - self._last_reminder > ABANDONED_AFTER / 4:
            self._last_reminder = now
            with contextlib.suppress(Exception):  # whoever is lost will miss the next roll call
                visits = self._call(stay, list(self._workers), self._run, callback_timeout=2)
                for address in filter(visits.get, visits):  # it had given up waiting for us
                    self._workers[address].digests.clear()
        if self._workers:
            self._last_staffed = now
        elif present or now - self._last_staffed > _WORKERLESS_SECONDS:
            headline = f"the cluster at {self._address} has no usable worker. {_RESUME}"
            raise RunnerError("\n".join([headline, *self._refusals.values()]))

    def _admit(self, address: str, threads: int) -> str | None:
        """Gives the reason, if it is refused."""
        try:
            version, guards = self._call(credentials, [address])[address]
            if version != code_version():
                return f"it has cutcard {version}, and this is {code_version()}"
            if lacking := [name for name in self._guards if name not in guards]:
                return f"these guards do not hold there: {', '.join(lacking)}"
            theirs, ours = self._call(equipment, [address])[address], self._here.equipment
            if theirs.python != ours.python:
                return f"it has Python {theirs.python}, and this is {ours.python}"
            self._call(stay, [address], self._run)
        except Exception as error:
            return f"cutcard does not run there ({one_line(repr(error))})"
        self._workers[address] = _Worker(threads, theirs)
        return None

    def _call(self, function: Any, workers: list[str], *values: object, **options: Any) -> Any:
        options = {"callback_timeout": _CALL_SECONDS} | options
        return self._client.run(function, *values, workers=workers, **options) if workers else {}

    def _send(self, spec: MatchSpec, address: str) -> None:
        worker = self._workers[address]
        try:
            for digest in spec.snapshots - worker.digests:
                self._call(receive, [address], self._run, read_tree(self._pool.snapshots / digest))
                worker.digests.add(digest)
            # Wrapped, or Dask would look for its own kinds of argument inside the spec.
            task = partial(play, self._run, address, spec)
            key = f"cutcard-{secrets.token_hex(8)}"
            future = self._client.submit(task, key=key, workers=[address], pure=False)
        except Exception as error:
            self._again.append(spec)
            self._refusals[address] = f"the worker {address} failed: {one_line(repr(error))}"
            self._drop(address, "worker_unreachable")
            return
        self._watch(worker, future, spec)

    def _watch(self, worker: _Worker, future: Any, spec: MatchSpec) -> None:
        worker.tasks[future] = spec
        future.add_done_callback(self._done.put)

    def _drop(self, address: str, code: str) -> None:
        self._pool.notes.add(Note.of(code, address=address))
        self._again.extend(self._workers.pop(address).tasks.values())

    def _collect(self) -> list[Finished]:
        futures = []
        with contextlib.suppress(queue.Empty):
            futures.append(self._done.get(timeout=_ROLL_CALL_SECONDS))
            futures += [self._done.get() for _ in range(self._done.qsize())]
        batch: list[Finished] = []
        for worker in self._everyone:
            for future in worker.tasks.keys() & futures:
                spec = worker.tasks.pop(future)
                try:
                    batch.append(future.result(timeout=_CONNECT_SECONDS))
                except Exception as error:
                    self._attempts[spec.id] += 1
                    self._last_roll_call = 0  # its worker may be gone
                    if self._attempts[spec.id] < _MOST_ATTEMPTS:
                        self._again.append(spec)
                    else:
                        batch.append(Failure(spec.id, f"Dask failed: {one_line(repr(error))}"))
        return batch

    def close(self) -> None:
        workers, self._workers = list(self._workers), {}
        with contextlib.suppress(Exception):  # a worker that is not told gives up by itself
            self._call(leave, workers, self._run, on_error="ignore", callback_timeout=1.5)
        with contextlib.suppress(Exception):
            self._client.close(timeout=1)
