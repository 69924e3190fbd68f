"""Play a league's stages into its results folder, leaving out the matches that it holds."""

import itertools
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from cutcard.core.faults import Fault
from cutcard.core.text import ConfigError, Context, Notes, Progress, RunnerError, suggest, worded
from cutcard.course.names import index_of_ids
from cutcard.match.kinds import kind_of
from cutcard.match.result import MatchResult
from cutcard.match.spec import MatchSpec
from cutcard.programs.prepare import Prepared
from cutcard.sandbox import guards
from cutcard.store.folder import MARKS
from cutcard.store.series import choose_series
from cutcard.store.store import Store

from .further import FurtherDeals
from .league import League
from .leaving_out import FirstMatches, LeftOut, leave_out, non_starters
from .plan import Plan, drawn
from .results_folder import ResultsFolder, entrant_record, results_folder
from .runner import describe_failures
from .scoring.scoring import Ledger, Scoring
from .scoring.standings import Standings, rank
from .scoring.summary import Summary
from .workers.pool import usable_cores
from .workers.worker import Failure

_MOST_FAILURES = 25  # without a single success


class UnfinishedError(RunnerError):
    """Some matches could not be scored. The others are stored, and `standings` has them."""

    def __init__(self, message: str, standings: Standings) -> None:
        super().__init__(message)
        self.standings = standings


class GameFailed(UnfinishedError):
    """The game failed in some matches. `held` has those whose marks must wait for one."""

    def __init__(self, message: str, summary: Summary, held: Collection[str]) -> None:
        super().__init__(message, rank(summary))
        self.summary, self.held = summary, held


def run_league(
    league: League,
    out: str | os.PathLike[str] | None = None,
    *,
    jobs: int | None = None,
    seed: str | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
    warn: Callable[[str], None] | None = None,
    again: Collection[str] = (),
    new_deals: bool = False,
) -> Standings:
    """Play whichever of the league's matches `out` does not already hold."""
    notes = Notes(lambda note: warn(note.text) if warn else None)
    jobs = usable_cores() if jobs is None else jobs
    context = Context(jobs, cluster, progress or Context.progress, notes)
    folder = league.results_folder if out is None else Path(out)
    if new_deals and seed is not None:
        raise ConfigError("--new-deals draws a seed, so --seed cannot go with it")
    if new_deals and (folder / MARKS).exists():
        raise ConfigError(worded("folder_has_marks", folder=folder))
    with results_folder(league, folder, context) as held, held.deals(seed, new_deals) as dealt:
        game, scoring, store = league.game, league.scoring.name, held.store
        # Mending the plugin would play again what a release has stored.
        is_stored = store.played() and store.league().scoring == scoring
        if kind_of(game).ends_at_an_expulsion and not is_stored:
            for key, why in game.check_scoring(league.terms.setup, scoring):
                raise ConfigError(f"{league.file}: {key}: {why}")
        return rank(play_stages(held, held.prepare(), dealt, again=again))


def play_stages(
    folder: ResultsFolder,
    prepared: dict[str, Prepared],
    seed: str,
    more_scorings: Collection[Scoring] = (),
    again: Collection[str] = (),
    follow: Callable[[FurtherDeals], None] | None = None,
) -> Summary:
    """A run for marks gives `follow`, which plays any further deals. Marks ignore the season."""
    for_marks = follow is not None
    store, runner, league = folder.store, folder.runner, folder.runner.league
    replayed = {id_ for text in again for id_ in identify(text, league)}
    luck = any(each.needs_luck for each in (league.scoring, *more_scorings))
    left_out: LeftOut = {}
    if league.keys.non_starters == "leave_out":
        league, left_out = leave_out(folder, seed, prepared, replayed)
        folder = replace(folder, runner=replace(runner, league=league))
    entrants = [entrant_record(each, league) for each in prepared.values()]
    entrants = [replace(each, failed_trials=left_out.get(each.id, ())) for each in entrants]
    # A student who practises has nothing to gain from knowing the deals, and may want them again.
    ranked = [each for each in entrants if each.ranked and not league.practice]
    series = choose_series(store, seed, ranked)
    entrants = [replace(each, series=series.get(each.id, 0)) for each in entrants]
    if not league.contestants:
        if for_marks and any(each.ranked and each.id not in left_out for each in entrants):
            raise ConfigError(worded("too_few_start"))
        store.begin_league(folder.record(seed), entrants, ())
        store.end_league(None)
        return folder.sum_up(more_scorings, for_marks)

    record = replace(folder.record(seed), is_drawn=_is_drawn(league, seed, store))
    if record.is_drawn:
        league = drawn(league, seed, store.folder)
        places = {entry.id: place for place, entry in enumerate(league.contestants)}
        entrants.sort(key=lambda each: places.get(each.id, len(places)))  # the bracket's seeds
    players = {id_: each.entrant for id_, each in prepared.items()}
    plan, first = Plan(league, seed, players, store.names, series), FirstMatches()
    folder.begin(record, entrants, first.among(plan.fixtures()))
    further = FurtherDeals(folder, plan, luck, replayed) if league.adds_deals else None
    if further:
        store.add_stage(further.fixtures())
    while not (failures := _play_stage(folder, plan, first.ids, replayed, luck)):
        if not plan.advance(_scores(store, plan, league.scoring)):
            break
        store.add_stage(first.among(plan.fixtures()))
    if further and follow and all(each.by_game for each in failures):
        had, further.failed = dict(further.deals), _held(failures, store, plan)
        follow(further)
        if further.deals != had:  # they are laid out as a regrade will have them
            folder.begin(record, entrants, itertools.chain(plan.fixtures(), further.fixtures()))
            failures = _play_stage(folder, plan, first.ids, set(), luck)
    if not failures:
        store.end_league(plan.contest)
    summary = folder.sum_up(more_scorings, for_marks)
    if failures:
        message = describe_failures(failures, store.fixtures(plan.stage), league)
        if not all(each.by_game for each in failures):
            raise UnfinishedError(message, rank(summary))
        idle = {id_ for id_, each in summary.tallies.items() if not each.matches}
        raise GameFailed(message, summary, _held(failures, store, plan) | idle)
    return summary


def _held(failures: list[Failure], store: Store, plan: Plan) -> set[str]:
    """Those who may have made the game fail, and those whose matches were not tried after that."""
    tried = {*store.played(), *(each.id for each in failures)}
    untried = (each.players for each in store.fixtures(plan.stage) if each.match not in tried)
    return {*itertools.chain(*untried, *(each.suspects for each in failures))}


def _is_drawn(league: League, seed: str, store: Store) -> bool:
    """Whether the seed orders a contest's field. One that was played as listed stays so."""
    if not league.schedule.seeds or league.schedule.seeds.seeding == "listed":
        return False
    last = store.league() if store.has_league() else None
    return not last or last.is_drawn or (last.seed, last.schedule) != (seed, league.schedule.name)


def identify(text: str, league: League) -> list[str]:
    """An entrant by its id, or by that of one of its team."""
    known = [each.id for each in (*league.contestants, *league.others)]
    found = (
        index_of_ids(known).find(text)
        or [id_ for id_ in known if id_.endswith(f":{text}")]
        or [each.work.id for each in league.class_list.find(text) if each.work]
    )
    if not found:
        raise ConfigError(f"--again: there is no entrant {text}; {suggest(text, known)}")
    return found


def _play_stage(
    folder: ResultsFolder, plan: Plan, first: Collection[str], again: set[str], luck: bool
) -> list[Failure]:
    store, league = folder.store, folder.runner.league
    store.note_contest(plan.contest)
    if luck:
        folder.measure_luck(store.lacking_luck(with_stakes=league.game.missed_round is not None))
    strict = league.sandbox == "required"
    done = {id_ for id_, held in store.played().items() if not (strict and guards.missing(held))}
    if again:
        done -= {each.match for each in store.fixtures(plan.stage) if again & {*each.players}}

    def waiting(early: bool, known: Mapping[str, Fault]) -> Iterator[MatchSpec]:
        for fixture in store.fixtures(plan.stage):
            if fixture.match not in done and (fixture.match in first) == early:
                answers = "" if again & {*fixture.players} else store.answers_in(fixture.match)
                faults = {id_: known[id_] for id_ in fixture.players if id_ in known}
                yield replace(plan.spec(fixture, luck), answers=answers, known_faults=faults)

    failures = _play(folder, waiting(early=True, known={}), done)
    later = waiting(early=False, known=non_starters(store.seats(), first))
    return failures + _play(folder, later, done)


def _play(folder: ResultsFolder, specs: Iterator[MatchSpec], done: set[str]) -> list[Failure]:
    """Store the results, and add their ids to `done`."""
    context, planned = folder.runner.context, folder.store.planned()
    failures: list[Failure] = []
    context.progress("matches", len(done), planned)

    def is_worth_playing(_: MatchSpec) -> bool:
        """Once it is plainly not about one match, only those under way are waited for."""
        if any(each.stops_all for each in failures[-_MOST_FAILURES:]):
            return False
        return bool(done) or len(failures) < _MOST_FAILURES

    for batch in folder.runner.play_all(itertools.takewhile(is_worth_playing, specs)):
        failures += folder.keep(batch)
        done |= {each.id for each in batch if isinstance(each, MatchResult)}
        context.progress("matches", len(done), planned)
    return failures


def _scores(store: Store, plan: Plan, scoring: Scoring) -> Iterator[dict[str, float]]:
    """At each table of the stage. Nothing is read unless the schedule looks at them."""
    ledgers = [Ledger(scoring) for _ in plan.tables]
    for match in store.matches(plan.stage):
        # Whoever was expelled must fall behind the others at its table, walkover or not.
        ledgers[match[0].table].add([row._replace(paid=True) for row in match])
    yield from map(Ledger.means, ledgers, plan.tables)
