"""Put a contest's field in the order of its seeds."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from cutcard.core.errors import ConfigError
from cutcard.core.text import listing
from cutcard.league.league import League
from cutcard.scoring.standings import final_standings
from cutcard.settings.section import path_from
from cutcard.store.folder import results_at


def seeded(league: League, out: Path) -> League:
    if not league.schedule.is_contest:
        return league
    keys, warnings = league.schedule.keys, []
    field = [each for each in league.contestants if each.ranked]
    if keys.seeding:
        ranks = _ranks(league, out)
        field.sort(key=lambda each: ranks.get(each.id, len(ranks) + 1))
        listed = {each.id for each in field}
        if listed.isdisjoint(ranks):
            raise ConfigError(f"{league.file}: seeding: none of its players is a contestant here")
        if unknown := [each.id for each in field if each.id not in ranks]:
            warnings.append(f"`seeding` does not rank {listing(unknown)}, who are seeded last")
        if absent := [id_ for id_ in list(ranks)[: keys.top] if id_ not in listed]:
            warnings.append(f"`seeding` ranks {listing(absent)}, who are not contestants here")
        last_in = ranks.get(field[: keys.top][-1].id)
        if level := [
            each.id for each in field[keys.top or len(field) :] if ranks.get(each.id, 0) == last_in
        ]:
            warnings.append(
                f"`top` leaves out {listing(level)}, who share rank {last_in} but are listed later"
            )
    return replace(
        league, contestants=tuple(field[: keys.top]), warnings=(*league.warnings, *warnings)
    )


def _ranks(league: League, out: Path) -> dict[str, int]:
    assert league.file
    folder = results_at(path_from(league.schedule.keys.seeding, league.file.parent))
    try:
        if folder.resolve() == out.resolve():
            raise ConfigError("it names this league's own results, which a run replaces")
        return {row.id: row.rank for row in final_standings(folder).standings}
    except ConfigError as error:
        raise ConfigError(f"{league.file}: seeding: {error}") from None
