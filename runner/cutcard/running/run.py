"""Run a league, or resume it."""

from __future__ import annotations

import contextlib
import importlib.util
import itertools
import os
import secrets
from collections.abc import Callable, Iterator
from pathlib import Path

import cutcard
from cutcard.core.errors import ConfigError, RunnerError
from cutcard.core.text import count
from cutcard.league.league import League
from cutcard.match.replay import replay
from cutcard.match.result import MatchResult
from cutcard.match.spec import MatchSpec
from cutcard.runtimes.prepare import Prepared, Progress
from cutcard.sandbox import guards
from cutcard.sandbox.sandbox import Sandbox
from cutcard.scoring.standings import Standings, rank, summarise
from cutcard.store.lock import claim
from cutcard.store.records import EntrantRecord, LeagueRecord
from cutcard.store.store import Store
from cutcard.workers.pool import Executor, Pool, usable_cores
from cutcard.workers.worker import Failure

from . import admission
from .non_starters import first_matches, non_starters, with_known_faults
from .plan import Fixture, Plan, check_size

Warn = Callable[[str], None]

SNAPSHOTS = "snapshots"
_RESCORED_AT_ONCE = 50
_MOST_FAILURES = 25  # without a single success


class UnfinishedError(RunnerError):
    """Some matches could not be scored. The others are stored, and `standings` has them."""

    def __init__(self, message: str, standings: Standings) -> None:
        super().__init__(message)
        self.standings = standings


def run_league(
    league: League,
    out: str | os.PathLike[str] | None = None,
    *,
    jobs: int | None = None,
    seed: str | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
    warn: Warn | None = None,
) -> Standings:
    """Play whichever of the league's matches `out` does not already hold."""
    with Run(league, out, jobs, progress, warn) as run:
        return run.play(seed, cluster=cluster)


class Run(contextlib.ExitStack):
    """One command's hold on a results folder."""

    def __init__(
        self,
        league: League,
        out: str | os.PathLike[str] | None,
        jobs: int | None,
        progress: Progress | None,
        warn: Warn | None,
    ) -> None:
        super().__init__()
        if jobs is not None and jobs < 1:
            raise ConfigError(f"jobs must be at least 1, not {jobs}")
        self.league = league
        self.folder = league.results_folder if out is None else Path(out)
        self._jobs = jobs or usable_cores()
        self._progress = progress or (lambda *_: None)
        self._warn = warn or (lambda _: None)
        self._done = self._planned = 0

    def play(
        self, seed: str | None = None, new_deals: bool = False, cluster: str | None = None
    ) -> Standings:
        league = self.league
        check_size(league)
        self._check_folder()
        with Sandbox(league.terms.confined) as sandbox:
            weak = admission.check_sandbox(league, sandbox, self.folder)
        for warning in (*league.warnings, *filter(None, [weak])):
            self._warn(warning)
        self.enter_context(claim(self.folder))
        store = self.store = self.enter_context(Store(self.folder, create=True))
        # After the lock, so that the workers have gone before it is released.
        executor = self.enter_context(contextlib.closing(self._executor(cluster)))

        seed = self._seed(new_deals) if seed is None else str(seed)
        prepared = self._prepare()
        entrants = {id_: each.entrant for id_, each in prepared.items()}
        plan = Plan(league, seed)
        store.begin_league(
            self._record(seed),
            map(_entrant_record, prepared.values()),
            ((each.spec.id, each.sample) for each in plan.fixtures(entrants)),
        )

        if league.adjusts_for_luck:
            self._measure_stored_luck()
        failures = self._play_missing(executor, lambda: plan.fixtures(entrants))
        standings = rank(summarise(store))
        if failures:
            raise UnfinishedError(_describe(failures), standings)
        return standings

    def _play_missing(
        self, executor: Executor, fixtures: Callable[[], Iterator[Fixture]]
    ) -> list[Failure]:
        league, store = self.league, self.store
        done = {
            match
            for match, held in store.played().items()
            if league.sandbox != "required" or not guards.missing(held)
        }
        first = first_matches(each.spec for each in fixtures())

        def waiting() -> Iterator[MatchSpec]:
            return (each.spec for each in fixtures() if each.spec.id not in done)

        self._done, self._planned = len(done), store.planned()
        failures = self._play_all(executor, (spec for spec in waiting() if spec.id in first))
        known = non_starters(store.seats(), first)
        rest = (with_known_faults(spec, known) for spec in waiting() if spec.id not in first)
        return failures + self._play_all(executor, rest)

    def _check_folder(self) -> None:
        for entry in (*self.league.contestants, *self.league.others):
            if entry.path and self.folder.resolve().is_relative_to(os.path.realpath(entry.path)):
                raise ConfigError(f"the results would lie inside {entry.path}; give another --out")

    def _seed(self, new_deals: bool) -> str:
        """A seed that is drawn stays with the folder, and stands in for the file's, if any."""
        key = f"seed drawn for {self.league.seed or ''}"
        if new_deals or not (self.league.seed or self.store.note(key)):
            self.store.set_note(key, secrets.token_hex(16))
        return self.store.note(key) or str(self.league.seed)

    def _prepare(self) -> dict[str, Prepared]:
        entries = (*self.league.contestants, *self.league.others)
        return admission.prepare(
            self.league, entries, self.folder / SNAPSHOTS, self._jobs, self._progress
        )

    def _record(self, seed: str) -> LeagueRecord:
        league = self.league
        return LeagueRecord(
            name=league.name,
            terms=league.terms,
            seed=seed,
            schedule=league.schedule.name,
            tables_each=league.tables_each,
            rotation=league.rotation,
            deals=league.deals,
            scoring=league.scoring,
            sandbox=league.sandbox or "best_effort",
            warnings=league.warnings,
            cost_unit=league.game.cost_unit,
            file=str(league.file),
            cutcard=cutcard.__version__,
        )

    def _measure_stored_luck(self) -> None:
        """Rescore matches that were played for chips alone, from their recorded moves."""
        lacking = self.store.lacking_luck()
        for start in range(0, len(lacking), _RESCORED_AT_ONCE):
            self._progress("rescoring", start, len(lacking))
            matches = map(self.store.match, lacking[start : start + _RESCORED_AT_ONCE])
            game = self.league.game
            self.store.set_luck({m.id: replay(m, t, game, luck=True).luck for t, m in matches})

    def _executor(self, cluster: str | None) -> Executor:
        snapshots = (self.folder / SNAPSHOTS).absolute()
        if cluster is None:
            return Pool(self._jobs, snapshots, self._warn)
        if importlib.util.find_spec("distributed") is None:
            raise ConfigError("a cluster needs Dask: install cutcard with its `cluster` extra")
        if not self.league.terms.confined:
            raise ConfigError("`sandbox: off` would let players reach the cluster's scheduler")
        from cutcard.workers.cluster import Cluster

        needed = list(guards.GUARDS) if self.league.sandbox == "required" else ["network"]
        return Cluster(cluster, snapshots, needed, self._warn)

    def _play_all(self, executor: Executor, specs: Iterator[MatchSpec]) -> list[Failure]:
        failures: list[Failure] = []
        self._progress("matches", self._done, self._planned)
        # Once it is plainly not about one match, only those under way are waited for.
        wanted = itertools.takewhile(lambda _: self._done or len(failures) < _MOST_FAILURES, specs)
        for batch in executor.play(wanted):
            batch = [self._vetted(each) for each in batch]
            results = [each for each in batch if isinstance(each, MatchResult)]
            failures += [each for each in batch if isinstance(each, Failure)]
            self.store.add(self.league.terms, results)
            for result in results:
                self._announce(result)
            self._done += len(results)
            self._progress("matches", self._done, self._planned)
        return failures

    def _vetted(self, result: MatchResult | Failure) -> MatchResult | Failure:
        required = self.league.sandbox == "required"
        if required and isinstance(result, MatchResult) and guards.missing(result.guards):
            return Failure(result.id, f"{guards.warning(result.guards, confined=True)}")
        return result

    def _announce(self, result: MatchResult) -> None:
        try:
            self.league.registry.match_finished(result)
        except Exception as error:
            self._warn(f"a plugin's cutcard_match_finished failed: {error!r}")


def _entrant_record(prepared: Prepared) -> EntrantRecord:
    entry = prepared.entry
    return EntrantRecord(
        id=entry.id,
        ranked=entry.ranked,
        program=prepared.entrant.program,
        builtin=entry.builtin,
        content=prepared.content,
        source=prepared.source,
        player=entry.player,
        command=entry.command,
        build=entry.build,
        repairs=prepared.repairs,
        student=entry.student,
        late=entry.late,
        submitted=entry.submitted.isoformat() if entry.submitted else None,
    )


def _describe(failures: list[Failure]) -> str:
    reasons = list(dict.fromkeys(failure.reason for failure in failures))
    return "\n".join(
        [
            f"{count(len(failures), 'match')} could not be scored, and no player is blamed. "
            "Run the same command to try again.",
            *reasons[:3],
        ]
    )
