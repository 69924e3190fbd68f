"""A league, its entrants and its standings, as the store keeps them."""

from __future__ import annotations

import json
from datetime import datetime
from pathlib import Path

from cutcard import __version__
from cutcard.league.league import League
from cutcard.match.spec import Terms
from cutcard.runtimes.prepare import Prepared
from cutcard.scoring.standings import rank
from cutcard.scoring.summary import Summary
from cutcard.store.contest import Night
from cutcard.store.records import EntrantRecord, LeagueRecord, dump
from cutcard.store.store import Store

_NAMES = {
    "version": "the game's version",
    "substitute": "`on_invalid_move`",
    "confined": "`sandbox`",
}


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
        guesses=tuple(sorted({each.guess.value for each in prepared.repairs if each.guess})),
        other_ids=entry.other_ids,
        team=entry.team,
        student=entry.team if entry.owned_by_team else entry.student,
        late=entry.late,
        submitted=entry.submitted.isoformat() if entry.submitted else None,
    )


def keep_standings(store: Store, summary: Summary) -> None:
    """Of a finished run, so that the next can show who moved."""
    if summary.complete:
        rows = rank(summary, with_ties=False).standings
        finished = datetime.now().astimezone().isoformat(timespec="seconds")
        ranks, scores = {row.id: row.rank for row in rows}, {row.id: row.score for row in rows}
        store.add_night(Night(summary.digest, finished, ranks, scores))


def changes(earlier: Terms, now: Terms) -> list[str]:
    """What keeps matches that were played on the earlier terms from counting on these."""
    if earlier.digest == now.digest:
        return []
    old, new = _named_parts(earlier), _named_parts(now)
    return [name for name in old | new if old.get(name) != new.get(name)] or ["`plugins`"]


def _named_parts(terms: Terms) -> dict[str, object]:
    fields = json.loads(str(dump(terms)))  # as stored, where a tuple is a list
    del fields["known_as"]
    fields |= fields.pop("setup")
    for section in ("rules", "limits"):
        fields |= {f"{section}.{key}": value for key, value in fields.pop(section).items()}
    parts: dict[str, object] = {}
    for plugin in fields.pop("plugins"):
        file, _ = Path(plugin.pop("path")).name, (plugin.pop("name"), plugin.pop("games"))
        parts |= {
            f"the {key.replace('bundle', 'handout')} of {file}": value
            for key, value in plugin.items()
            if value
        }
    return parts | {_NAMES.get(key, f"`{key}`"): value for key, value in fields.items()}
