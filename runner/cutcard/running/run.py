"""Run a league, or resume it."""

from __future__ import annotations

import contextlib
import importlib.util
import itertools
import os
import secrets
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from pathlib import Path

from cutcard.core.errors import ConfigError, RunnerError
from cutcard.core.text import count, listing, suggest
from cutcard.intake.roster import Matcher
from cutcard.league.league import League
from cutcard.match.replay import replay
from cutcard.match.result import MatchResult
from cutcard.match.spec import MatchSpec
from cutcard.runtimes.prepare import Prepared, Progress
from cutcard.sandbox import guards
from cutcard.sandbox.sandbox import Sandbox
from cutcard.scoring import Scoring
from cutcard.scoring.scoring import Ledger
from cutcard.scoring.standings import Standings, rank
from cutcard.scoring.summary import Summary, summarise
from cutcard.store.folder import MARKS, deals_were_shown
from cutcard.store.lock import claim
from cutcard.store.store import Store
from cutcard.workers.pool import Executor, Pool, usable_cores
from cutcard.workers.worker import Failure

from . import admission
from .non_starters import FirstMatches, non_starters, with_known_faults
from .plan import Plan, check_size
from .records import entrant_record, league_record
from .season import keep_standings
from .seeding import seeded

Warn = Callable[[str], None]

SNAPSHOTS = "snapshots"
_PENDING = "\n(not yet kept)"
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
    again: Collection[str] = (),
    new_deals: bool = False,
) -> Standings:
    """Play whichever of the league's matches `out` does not already hold."""
    with Run(league, out, jobs, progress, warn) as run:
        if new_deals and seed is not None:
            raise ConfigError("--new-deals draws a seed, so --seed cannot go with it")
        if new_deals and (run.folder / MARKS).exists():
            raise ConfigError(
                f"{run.folder} holds marks, which rest on its deals; use `cutcard grade "
                "--new-deals`, or give another --out"
            )
        summary = run.play(seed, new_deals, cluster, again=again)
        if new_deals:
            run.keep_deals()
        return rank(summary)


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
        self.folder = league.results_folder if out is None else Path(out)
        self.league = seeded(league, self.folder)
        self._jobs = jobs or usable_cores()
        self._progress = progress or (lambda *_: None)
        self._warn = warn or (lambda _: None)
        self._done = self._planned = 0

    def play(
        self,
        seed: str | None = None,
        new_deals: bool = False,
        cluster: str | None = None,
        more_scorings: Collection[Scoring] = (),
        again: Collection[str] = (),
    ) -> Summary:
        self._again = {id_ for text in again for id_ in self._identify(text)}
        self._open(cluster)
        self._luck = any(each.needs_luck for each in (self.league.scoring, *more_scorings))
        seed = self._seed(new_deals) if seed is None else str(seed)
        if deals_were_shown(self.folder, seed):
            self._warn(
                "a report with replays was written for these very deals, so whoever has seen it "
                "knows the cards; add --new-deals"
            )
        prepared = self._prepare()
        plan = Plan(self.league, seed, {id_: each.entrant for id_, each in prepared.items()})
        first = FirstMatches()
        entrants = map(entrant_record, prepared.values())
        record = league_record(self.league, seed)
        self.store.begin_league(record, entrants, first.among(plan.fixtures()))

        while not (failures := self._play_stage(plan, first.ids)):
            if not plan.advance(self._results(plan)):
                self.store.end_league(plan.contest)
                break
            self.store.add_stage(first.among(plan.fixtures()))
        summary = summarise(self.store, more_scorings)
        if failures:
            raise UnfinishedError(self._describe(failures, plan), rank(summary))
        keep_standings(self.store, summary)
        return summary

    def _identify(self, text: str) -> list[str]:
        """An entrant by its id, or by that of one of its team."""
        entries = (*self.league.contestants, *self.league.others)
        team = self.league.teams.get(text, text)
        found = Matcher(each.id for each in entries).candidates(text) or [
            each.id for each in entries if each.id.endswith(f":{text}") or each.team == team
        ]
        if not found:
            known = [each.id for each in entries]
            raise ConfigError(f"--again: there is no entrant {text}; {suggest(text, known)}")
        return found

    def _open(self, cluster: str | None) -> None:
        league = self.league
        check_size(league)
        self._check_folder()
        with Sandbox(league.terms.confined) as sandbox:
            weak = admission.check_sandbox(league, sandbox, self.folder)
        for warning in (*league.warnings, *filter(None, [weak])):
            self._warn(warning)
        self.enter_context(claim(self.folder))
        self.store = self.enter_context(Store(self.folder, create=True))
        # After the lock, so that the workers have gone before it is released.
        self._executor = self.enter_context(contextlib.closing(self._hire(cluster)))
        if self.store.has_league():
            terms = league.terms.following(self.store.league().terms, league.registry.game_files)
            self.league = replace(league, terms=terms)
            if not self.store.season():  # format 1 kept none
                with contextlib.suppress(ConfigError):
                    keep_standings(self.store, summarise(self.store))

    def _play_stage(self, plan: Plan, first: Collection[str]) -> list[Failure]:
        league, store = self.league, self.store
        if self._luck:
            self._measure_stored_luck()
        done = {
            match
            for match, held in store.played().items()
            if league.sandbox != "required" or not guards.missing(held)
        }
        if self._again:
            done -= {f.match for f in store.fixtures(plan.stage) if self._again & {*f.players}}

        def waiting(early: bool) -> Iterator[MatchSpec]:
            for fixture in store.fixtures(plan.stage):
                if fixture.match not in done and (fixture.match in first) == early:
                    yield plan.spec(fixture, self._luck)

        self._done, self._planned = len(done), store.planned()
        failures = self._play_all(waiting(early=True))
        known = non_starters(store.seats(), first)
        return failures + self._play_all(with_known_faults(s, known) for s in waiting(early=False))

    def _results(self, plan: Plan) -> Iterator[dict[str, float]]:
        """Nothing is read unless the schedule looks at them."""
        ledgers = [Ledger(self.league.scoring) for _ in plan.tables]
        for match in self.store.matches(plan.stage):
            ledgers[match[0].table].add(match)
        for table, ledger in zip(plan.tables, ledgers, strict=True):
            yield {id_: estimate.mean for id_, estimate in ledger.estimates(table).items()}

    def _check_folder(self) -> None:
        for entry in (
            () if self.league.practice else (*self.league.contestants, *self.league.others)
        ):
            if entry.path and self.folder.resolve().is_relative_to(os.path.realpath(entry.path)):
                raise ConfigError(f"the results would lie inside {entry.path}; give another --out")

    def _seed(self, new_deals: bool) -> str:
        """A seed that is drawn stays with the folder, and stands in for the file's, if any."""
        key = self._seed_key
        if new_deals:  # not until `keep_deals`, so that an interruption leaves the old ones
            key += _PENDING
        if (new_deals or not self.league.seed) and not self.store.note(key):
            self.store.set_note(key, secrets.token_hex(16))
        return self.store.note(key) or str(self.league.seed)

    def keep_deals(self) -> None:
        """Make the new deals those of later runs."""
        self.store.rename_note(self._seed_key + _PENDING, self._seed_key)

    @property
    def _seed_key(self) -> str:
        return f"seed drawn for {self.league.seed or ''}"

    def _prepare(self) -> dict[str, Prepared]:
        entries = (*self.league.contestants, *self.league.others)
        return admission.prepare(
            self.league, entries, self.folder / SNAPSHOTS, self._jobs, self._progress
        )

    def _measure_stored_luck(self) -> None:
        """Rescore matches that were played for raw scores alone, from their recorded moves."""
        game = self.league.game
        lacking = self.store.lacking_luck(with_stakes=game.missed_round is not None)
        for start in range(0, len(lacking), _RESCORED_AT_ONCE):
            self._progress("rescoring", start, len(lacking))
            matches = map(self.store.match, lacking[start : start + _RESCORED_AT_ONCE])
            self.store.set_luck({m.id: replay(m, t, game, luck=True) for t, m in matches})

    def _hire(self, cluster: str | None) -> Executor:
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

    def _play_all(self, specs: Iterator[MatchSpec]) -> list[Failure]:
        failures: list[Failure] = []
        self._progress("matches", self._done, self._planned)
        # Once it is plainly not about one match, only those under way are waited for.
        wanted = itertools.takewhile(lambda _: self._done or len(failures) < _MOST_FAILURES, specs)
        for batch in self._executor.play(wanted):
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

    def _describe(self, failures: list[Failure], plan: Plan) -> str:
        reasons = {failure.id: failure.reason for failure in failures}
        ranked = {entry.id for entry in self.league.contestants}
        players: dict[str, dict[str, None]] = {}
        for fixture in self.store.fixtures(plan.stage):
            if fixture.match in reasons:
                seated = [id_ for id_ in fixture.players if id_ in ranked]
                players.setdefault(reasons[fixture.match], {}).update(dict.fromkeys(seated))
        lines = [
            f"{count(len(failures), 'match')} could not be scored, and no player is blamed. "
            "Run the same command to try again."
        ]
        lines += [f"With {listing(ids)} at the table: {why}" for why, ids in players.items()][:3]
        return "\n".join(lines)
