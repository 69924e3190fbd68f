"""Put a contest's field in the order of its seeds."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from cutcard.core.errors import ConfigError
from cutcard.league.league import League
from cutcard.scoring.standings import final_standings
from cutcard.settings.section import path_from
from cutcard.store.folder import results_at


def seeded(league: League, out: Path) -> League:
    if not (seeds := league.schedule.seeds):
        return league
    entries = {each.id: each for each in league.contestants if each.ranked}
    ranks = {}
    if seeds.seeding and league.file:
        folder = results_at(path_from(seeds.seeding, league.file.parent))
        try:
            if folder.resolve() == out.resolve():
                raise ConfigError("it names this league's own results, which a run replaces")
            ranks = {row.id: row.rank for row in final_standings(folder).standings}
            if ranks.keys().isdisjoint(entries):
                raise ConfigError("none of its players is a contestant here")
        except ConfigError as error:
            raise ConfigError(f"{league.file}: seeding: {error}") from None
    field, warnings = seeds.field(list(entries), ranks)
    contestants = tuple(entries[id_] for id_ in field)
    return replace(league, contestants=contestants, warnings=(*league.warnings, *warnings))
