"""One command's hold on a results folder, and what it keeps there of the league and its deals."""

import contextlib
import os
import secrets
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path

from cutcard import __version__
from cutcard.core.text import ConfigError, Context, Note
from cutcard.match.play import replay
from cutcard.match.result import MatchResult
from cutcard.programs.prepare import Prepared
from cutcard.store.history import changes
from cutcard.store.records import Enrolled, EntrantRecord, LeagueRecord, Night
from cutcard.store.store import Fixture, Store

from .league import League
from .plan import check_size, count_matches, seeded
from .runner import Runner, open_runner
from .scoring.scoring import Scoring
from .scoring.standings import rank
from .scoring.summary import Summary, conditions, summarise
from .workers.worker import Failure

_RESCORED_AT_ONCE = 50


@dataclass(frozen=True)
class ResultsFolder:
    store: Store
    runner: Runner
    entered: League  # with all its contestants, before a contest has chosen its seeds

    def prepare(self) -> dict[str, Prepared]:
        """The program of everyone who is to play."""
        return self.runner.prepare([*self.runner.league.contestants, *self.runner.league.others])

    @contextlib.contextmanager
    def deals(self, given: str | None = None, new: bool = False) -> Iterator[str]:
        """The seed. One that is drawn stays with the folder, and stands in for the file's.

        New deals replace the old only when the block ends well. Until then they are pending, so
        an interruption leaves the old ones standing, and the same command resumes the new ones.
        """
        written = self.runner.league.seed or ""
        drawn = self.store.history.seed(written, pending=new)
        if given is not None:
            yield str(given)
        elif new or not written:
            yield drawn.first(secrets.token_hex(16))
        else:
            yield drawn.get() or written
        if new:
            with self.store.writing():
                self.store.history.seed(written).set(str(drawn.get()))
                drawn.delete()

    def record(self, seed: str) -> LeagueRecord:
        league = self.runner.league
        students = league.class_list.enrolled if league.class_list.roster else []
        return LeagueRecord(
            name=league.name,
            terms=league.terms,
            seed=seed,
            schedule=league.schedule.name,
            schedule_keys=league.schedule.written_keys,
            rotation=league.rotation,
            deals=league.deals,
            adds_deals=league.adds_deals,
            scoring=league.scoring.name,
            scoring_keys=league.scoring.written_keys,
            sandbox=league.sandbox,
            notes=league.notes,
            unit=league.game.unit,
            cost_unit=league.game.cost_unit or league.game.unit,
            coaching=league.keys.grading is None or league.keys.grading.coaching,
            roster=tuple(Enrolled(x.id, x.name, league.class_list.entrant_of(x)) for x in students),
            is_cumulative=league.keys.season == "cumulative",
            opponents=tuple(each.id for each in league.others),
            untried=tuple(league.practice.untried) if league.practice else None,
            walkover=getattr(league.game, "walkover", True),
            file=str(league.file),
            cutcard=__version__,
        )

    def begin(
        self, record: LeagueRecord, entrants: list[EntrantRecord], plan: Iterator[Fixture]
    ) -> None:
        """Replace the folder's league, and say what that costs before anything is played."""
        store, league, notes = self.store, self.runner.league, self.runner.context.notes
        defaults = asdict(league.game.Rules())
        changed = changes(store.league().terms, league.terms, defaults) if store.played() else []
        store.names.of_terms(league.terms, defaults)
        store.begin_league(record, entrants, plan)
        if changed and (held := len(store.played())) < store.planned():
            matches = max(count_matches(league), store.planned()) - held
            notes.add(Note.of("played_again", matches=matches, changes=changed))

    def keep(self, batch: Sequence[MatchResult | Failure]) -> list[Failure]:
        """Store what has been played. Gives the failures among it."""
        league = self.runner.league
        results = [each for each in batch if isinstance(each, MatchResult)]
        failures = [each for each in batch if isinstance(each, Failure)]
        for failure in (each for each in failures if each.answers):
            self.store.add_failed(failure.id, failure.answers)
        self.store.add(league.terms, results)
        for result in results:
            try:
                league.registry.match_finished(result)
            except Exception as error:
                self.runner.context.notes.add(Note.of("hook_failed", error=repr(error)))
        return [replace(each, answers="") for each in failures]

    def sum_up(self, more_scorings: Collection[Scoring], for_marks: bool) -> Summary:
        """Keep the standings too, if the run is finished."""
        store = self.store
        if not store.league().is_cumulative:
            keep_standings(store, summary := summarise(store, more_scorings))
            return summary
        season = summarise(store, whole_season=True)
        if season.unmeasured:  # earlier runs had a scoring that did not need luck
            self.measure_luck(season.unmeasured)
            season = summarise(store, whole_season=True)
        keep_standings(store, season)
        return summarise(store, more_scorings) if for_marks else season

    def measure_luck(self, lacking: Sequence[str]) -> None:
        """Rescore matches that were played for raw scores alone, from their recorded moves."""
        store, game = self.store, self.runner.league.game
        for start in range(0, len(lacking), _RESCORED_AT_ONCE):
            self.runner.context.progress("rescoring", start, len(lacking))
            matches = map(store.match, lacking[start : start + _RESCORED_AT_ONCE])
            store.set_luck({m.id: replay(m, t, game, luck=True) for t, m in matches})


@contextlib.contextmanager
def results_folder(league: League, folder: Path, context: Context) -> Iterator[ResultsFolder]:
    entered, league = league, seeded(league, folder)
    check_size(league)
    for entry in () if league.practice else (*league.contestants, *league.others):
        if entry.path and folder.resolve().is_relative_to(os.path.realpath(entry.path)):
            raise ConfigError(f"the results would lie inside {entry.path}; give another --out")
    with open_runner(league, context, folder) as runner, Store(folder, create=True) as store:
        # The last run must join the season before this one replaces it.
        if store.has_league() and not store.season():
            with contextlib.suppress(ConfigError):
                keep_standings(store, summarise(store))
        yield ResultsFolder(store, runner, entered)


def entrant_record(prepared: Prepared, league: League) -> EntrantRecord:
    entry, work = prepared.entry, league.class_list.work_of(prepared.entry)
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
        notes=prepared.repairs,
        other_ids=entry.other_ids,
        team=work.team,
        student=work.team if work.owned_by_team else work.student,
        late=work.arrival.late,
        submitted=work.arrival.submitted.isoformat() if work.arrival.submitted else None,
    )


def keep_standings(store: Store, summary: Summary) -> None:
    """Of a finished run, so that the next can show who moved, and add to it."""
    if summary.complete:
        rows = rank(summary, with_ties=False).standings
        finished = datetime.now().astimezone().isoformat(timespec="seconds")
        ranks, scores = {row.id: row.rank for row in rows}, {row.id: row.score for row in rows}
        names = {row.id: row.student or row.name for row in rows}
        night, league = Night(summary.digest, finished, ranks, scores, names=names), summary.league
        if league.opponents is not None:
            entrants = {id_: tally.entrant for id_, tally in summary.tallies.items()}
            versions = {id_: each.version for id_, each in entrants.items()}
            terms, alike = store.terms_digest(), conditions(league, entrants)
            night = replace(night, terms=terms, conditions=alike, versions=versions)
        store.add_night(night)
