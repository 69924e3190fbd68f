"""A league, its entrants and its standings, as the store keeps them."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime

from cutcard import __version__
from cutcard.programs.prepare import Prepared
from cutcard.store.contest import Night
from cutcard.store.records import Enrolled, EntrantRecord, LeagueRecord
from cutcard.store.store import Store

from .league import League
from .scoring.season import conditions
from .scoring.standings import rank
from .scoring.summary import Summary


def league_record(league: League, seed: str) -> LeagueRecord:
    students = league.class_list.enrolled if league.class_list.roster else []
    return LeagueRecord(
        name=league.name,
        terms=league.terms,
        seed=seed,
        schedule=league.schedule.name,
        schedule_keys=league.schedule.written_keys,
        rotation=league.rotation,
        deals=league.deals,
        scoring=league.scoring.name,
        scoring_keys=league.scoring.written_keys,
        sandbox=league.sandbox or "best_effort",
        notes=league.notes,
        unit=league.game.unit,
        cost_unit=league.game.cost_unit or league.game.unit,
        coaching=league.coaching,
        roster=tuple(Enrolled(x.id, x.name, league.class_list.entrant_of(x)) for x in students),
        is_cumulative=league.keys.season == "cumulative",
        opponents=tuple(each.id for each in league.others),
        untried=tuple(league.practice.untried) if league.practice else None,
        file=str(league.file),
        cutcard=__version__,
    )


def entrant_record(
    prepared: Prepared, league: League, failed_trials: tuple[str, ...] = ()
) -> EntrantRecord:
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
        failed_trials=failed_trials,
    )


def keep_standings(store: Store, summary: Summary) -> None:
    """Of a finished run, so that the next can show who moved, and add to it."""
    if summary.complete:
        rows = rank(summary, with_ties=False).standings
        finished = datetime.now().astimezone().isoformat(timespec="seconds")
        ranks, scores = {row.id: row.rank for row in rows}, {row.id: row.score for row in rows}
        night, league = Night(summary.digest, finished, ranks, scores), summary.league
        if league.opponents is not None:
            entrants = {id_: tally.entrant for id_, tally in summary.tallies.items()}
            versions = {id_: each.version for id_, each in entrants.items()}
            night = replace(
                night,
                terms=store.terms_digest(),
                conditions=conditions(league, entrants),
                versions=versions,
            )
        store.add_night(night)
