"""A league and its entrants, as the store keeps them."""

from __future__ import annotations

from cutcard import __version__
from cutcard.league.league import League
from cutcard.runtimes.prepare import Prepared
from cutcard.store.records import EntrantRecord, LeagueRecord


def league_record(league: League, seed: str) -> LeagueRecord:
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
        warnings=league.warnings,
        unit=league.game.unit,
        cost_unit=league.game.cost_unit or league.game.unit,
        coaching=league.rubric is None or league.rubric.coaching,
        roster=league.enrolled,
        file=str(league.file),
        cutcard=__version__,
    )


def entrant_record(prepared: Prepared) -> EntrantRecord:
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
        repairs=tuple(each.text for each in prepared.repairs),
        routine_repairs=tuple(each.text for each in prepared.repairs if each.routine),
        other_ids=entry.other_ids,
        team=entry.team,
        student=entry.team if entry.owned_by_team else entry.student,
        late=entry.late,
        submitted=entry.submitted.isoformat() if entry.submitted else None,
    )
