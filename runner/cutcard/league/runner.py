"""The one way to prepare entries and play matches, whichever command wants them."""

import contextlib
import importlib.util
import itertools
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cutcard.core.context import Context
from cutcard.core.errors import ConfigError, CutcardError, RunnerError
from cutcard.match.play import play_match
from cutcard.match.result import MatchResult
from cutcard.match.spec import MatchSpec
from cutcard.programs.entry import Entry
from cutcard.programs.prepare import Prepared
from cutcard.sandbox import guards
from cutcard.sandbox.sandbox import Sandbox
from cutcard.store.folder import SNAPSHOTS, claim

from . import admission
from .league import League
from .workers.pool import Executor, Finished, Pool
from .workers.worker import Failure, take_a_core


@dataclass(frozen=True)
class Runner:
    league: League
    context: Context
    sandbox: Sandbox  # for a match that is played in this process, to be watched or joined
    snapshots: Path
    executor: Executor | None  # None where there are too few matches to repay starting a worker

    def prepare(self, entries: Sequence[Entry]) -> dict[str, Prepared]:
        return admission.prepare(self.league, entries, self.snapshots, self.context)

    def play_all(self, specs: Iterator[MatchSpec]) -> Iterator[list[Finished]]:
        """Results and failures in any order, in batches of all that are ready."""
        for batch in self.executor.play(specs) if self.executor else map(self._play_here, specs):
            yield [self._vetted(each) for each in batch]

    def finish_in_order(self, specs: Iterable[MatchSpec]) -> Iterator[Finished]:
        """A failure too comes only in its turn, so the number of jobs has no effect."""
        wanted, sent = itertools.tee(specs)
        batches = self.play_all(sent)
        ready: dict[str, list[Finished]] = defaultdict(list)
        for spec in wanted:
            while not ready[spec.id]:
                for each in next(batches):
                    ready[each.id].append(each)
            yield ready[spec.id].pop()

    def _play_here(self, spec: MatchSpec) -> list[Finished]:
        try:
            with take_a_core(), contextlib.redirect_stdout(sys.stderr):  # a plugin may print
                game = self.league.game.with_rules(spec.terms.setup.rules)
                return [play_match(spec, game, self.sandbox, self.snapshots)]
        except (CutcardError, OSError) as error:
            return [Failure.of(spec, error)]

    def _vetted(self, result: Finished) -> Finished:
        if self.league.sandbox == "required" and isinstance(result, MatchResult):
            weakness = guards.weakness(result.guards, confined=True)
            return Failure(result.id, weakness.text) if weakness else result
        return result


def scored(result: Finished) -> MatchResult:
    if isinstance(result, Failure):
        raise RunnerError(f"a match could not be scored, and no player is blamed: {result.reason}")
    return result


@contextlib.contextmanager
def open_runner(league: League, context: Context, folder: Path | None = None) -> Iterator[Runner]:
    """Snapshots go into the results folder, which is locked, or else into a temporary one."""
    if folder:
        admission.refuse_changed_defaults(league, folder)
    with contextlib.ExitStack() as stack:
        sandbox = stack.enter_context(Sandbox(league.terms.confined))
        weak = admission.check_sandbox(league, sandbox, folder)
        context.notes.add(*league.notes, *filter(None, [weak]))
        if folder:
            stack.enter_context(claim(folder))
            snapshots = folder.absolute() / SNAPSHOTS
        else:
            snapshots = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="cutcard-")))
        admission.keep_handouts(league, snapshots)
        # After the lock, so that the workers have gone before it is released.
        pool = Pool(context.jobs, snapshots, context.notes, sandbox)
        executor = stack.enter_context(contextlib.closing(_hire(league, context, pool)))
        yield Runner(league, context, sandbox, snapshots, executor)


def _hire(league: League, context: Context, pool: Pool) -> Executor:
    """A pool starts no process until it is given a match."""
    if context.cluster is None:
        return pool
    if importlib.util.find_spec("distributed") is None:
        raise ConfigError("a cluster needs Dask: install cutcard with its `cluster` extra")
    if not league.terms.confined:
        raise ConfigError("`sandbox: off` would let players reach the cluster's scheduler")
    from .workers.remote import Cluster

    needed = list(guards.GUARDS) if league.sandbox == "required" else ["network"]
    return Cluster(context.cluster, pool, needed)
