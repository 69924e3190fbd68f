"""The test that gives points for a place in the standings."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from cutcard.core.errors import ConfigError
from cutcard.scoring.standings import Standing, final_standings
from cutcard.settings.league_file import Count, CriterionKeys
from cutcard.settings.section import Text, key
from cutcard.store.folder import results_at
from cutcard.store.store import Store

from .criterion import Evidence, Mark, RubricTest
from .options import Options


@dataclass(frozen=True)
class _Settings:
    full_at: int
    zero_at: int
    source: Path | None
    rows: Mapping[str, Standing] | None = None  # of that other league, by id in lower case
    contents: Mapping[str, str | None] = field(default_factory=dict)  # of what played there


class Rank(RubricTest):
    name = "rank"
    automatic = False  # it needs the whole class
    uses_scores = False

    class Keys(CriterionKeys):
        full_at: Count = key("The rank that gets full points", ...)
        zero_at: Count = key("The rank that gets no points", ...)
        source: Text | None = key("A finished league to take the ranks from", alias="from")

    def read(self, options: Options) -> _Settings:
        keys = options.read(Rank.Keys)
        full, zero = keys.full_at, keys.zero_at
        if full and zero and zero <= full:
            options.complain("zero_at", "must be a later rank than full_at")
        return _Settings(full, zero, options.path("from") if keys.source else None)

    def prepare(self, settings: _Settings, ids: Collection[str]) -> _Settings:
        if settings.source is None:
            return settings
        try:
            rows = final_standings(results_at(settings.source)).standings
        except ConfigError as error:
            raise ConfigError(f"a `rank` criterion's `from`: {error}") from None
        by_id = {row.id.casefold(): row for row in rows}
        if by_id.keys().isdisjoint(each.casefold() for each in ids):
            raise ConfigError(f"a `rank` criterion's `from`: nobody here is in {settings.source}")
        with Store(results_at(settings.source)) as store:
            contents = {id_: entrant.content for id_, entrant in store.entrants().items()}
        return replace(settings, rows=by_id, contents=contents)

    def mark(self, settings: _Settings, evidence: Evidence) -> Mark:
        if settings.rows is None:
            row = evidence.standing()
        else:
            names = [each.casefold() for each in (evidence.id, *evidence.names)]
            row = next(filter(None, map(settings.rows.get, names)), None)
        if row is None:
            return Mark(0, "it did not take part", flag="it is not in those standings")
        content, flag = evidence.tally.entrant.content, None
        if settings.contents.get(row.id, content) != content:
            flag = "its rank is that of other files than it has handed in here"
        # Those who go out first share a rank, which an empty file would get too.
        if sum(fault.at_start for fault in row.faults) == row.matches > 0:
            return Mark(0, "it did not start in any match", flag=flag)
        share = (settings.zero_at - row.rank) / (settings.zero_at - settings.full_at)
        reason = (
            f"its rank was {row.rank}, where no points is {settings.zero_at} "
            f"and full points is {settings.full_at}"
        )
        return Mark(min(max(share, 0), 1), reason, flag=flag)
