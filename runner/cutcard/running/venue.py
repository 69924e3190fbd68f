"""The one way to prepare entries and play matches, whichever command wants them."""

from __future__ import annotations

import contextlib
import importlib.util
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import tee
from pathlib import Path

from cutcard.core.errors import ConfigError, RunnerError
from cutcard.intake.entry import Entry
from cutcard.league.league import League
from cutcard.match.result import MatchResult
from cutcard.match.spec import MatchSpec
from cutcard.runtimes.prepare import Prepared, Progress
from cutcard.sandbox import guards
from cutcard.sandbox.sandbox import Sandbox
from cutcard.store.folder import SNAPSHOTS
from cutcard.store.lock import claim
from cutcard.workers.in_process import InProcess
from cutcard.workers.pool import Executor, Finished, Pool, usable_cores
from cutcard.workers.worker import Failure

from . import admission

Warn = Callable[[str], None]


@dataclass(frozen=True)
class Crew:
    """Who plays a command's matches, and who hears how it goes. None of it changes a result."""

    jobs: int | None = None  # one for each core by default
    progress: Progress = lambda *_: None
    warn: Warn = lambda _: None
    cluster: str | None = None  # the address of a Dask scheduler


@dataclass(frozen=True)
class Venue:
    league: League
    crew: Crew
    sandbox: Sandbox  # for a match that is played in this process, to be watched or joined
    snapshots: Path
    executor: Executor

    def prepare(self, entries: Sequence[Entry]) -> dict[str, Prepared]:
        jobs = self.crew.jobs or usable_cores()
        return admission.prepare(self.league, entries, self.snapshots, jobs, self.crew.progress)

    def without_workers(self) -> Venue:
        return replace(self, executor=InProcess(self.league.game, self.sandbox, self.snapshots))

    def play_all(self, specs: Iterator[MatchSpec]) -> Iterator[list[Finished]]:
        """Results and failures in any order, in batches of all that are ready."""
        for batch in self.executor.play(specs):
            yield [self._vetted(each) for each in batch]

    def finish_in_order(self, specs: Iterable[MatchSpec]) -> Iterator[Finished]:
        """A failure too comes only in its turn, so the number of jobs has no effect."""
        wanted, sent = tee(specs)
        batches = self.play_all(sent)
        ready: dict[str, list[Finished]] = defaultdict(list)
        for spec in wanted:
            while not ready[spec.id]:
                for each in next(batches):
                    ready[each.id].append(each)
            yield ready[spec.id].pop()

    def _vetted(self, result: Finished) -> Finished:
        required = self.league.sandbox == "required"
        if required and isinstance(result, MatchResult) and guards.missing(result.guards):
            return Failure(result.id, f"{guards.warning(result.guards, confined=True)}")
        return result


def scored(result: Finished) -> MatchResult:
    if isinstance(result, Failure):
        raise RunnerError(f"a match could not be scored, and no player is blamed: {result.reason}")
    return result


@contextlib.contextmanager
def open_venue(league: League, crew: Crew, folder: Path | None = None) -> Iterator[Venue]:
    """Snapshots go into the results folder, which is locked, or else into a temporary one."""
    if crew.jobs is not None and crew.jobs < 1:
        raise ConfigError(f"jobs must be at least 1, not {crew.jobs}")
    with contextlib.ExitStack() as stack:
        sandbox = stack.enter_context(Sandbox(league.terms.confined))
        weak = admission.check_sandbox(league, sandbox, folder)
        for warning in filter(None, [*league.warnings, weak]):
            crew.warn(warning)
        if folder:
            stack.enter_context(claim(folder))
            snapshots = folder.absolute() / SNAPSHOTS
        else:
            snapshots = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="cutcard-")))
        admission.keep_handouts(league, snapshots)
        # After the lock, so that the workers have gone before it is released.
        executor = stack.enter_context(contextlib.closing(_hire(league, crew, snapshots)))
        yield Venue(league, crew, sandbox, snapshots, executor)


def _hire(league: League, crew: Crew, snapshots: Path) -> Executor:
    """A pool starts no process until it is given a match."""
    pool = Pool(crew.jobs or usable_cores(), snapshots, crew.warn)
    if crew.cluster is None:
        return pool
    if importlib.util.find_spec("distributed") is None:
        raise ConfigError("a cluster needs Dask: install cutcard with its `cluster` extra")
    if not league.terms.confined:
        raise ConfigError("`sandbox: off` would let players reach the cluster's scheduler")
    from cutcard.workers.cluster import Cluster

    needed = list(guards.GUARDS) if league.sandbox == "required" else ["network"]
    return Cluster(crew.cluster, pool, needed, crew.warn)
