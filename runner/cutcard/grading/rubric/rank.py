"""The test that gives points for a place in the standings."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from cutcard.core.errors import ConfigError
from cutcard.core.notes import Note
from cutcard.league.scoring.standings import Standing, final_standings
from cutcard.league.settings.keys import key
from cutcard.league.settings.league_file import Count, CriterionKeys
from cutcard.league.settings.values import Text
from cutcard.store.folder import results_at
from cutcard.store.store import Store

from .criterion import Evidence, Interval, Mark, RubricTest, in_proportion
from .options import Options
from .readings import Range
from .steps import RANKS, StepKeys, Steps, read_steps


@dataclass(frozen=True)
class _Settings:
    scale: tuple[int, int] | Steps  # the ranks that get no points and full points
    source: Path | None
    rows: Mapping[str, Standing] | None = None  # of that other league, by id in lower case
    contents: Mapping[str, str | None] = field(default_factory=dict)  # of what played there


class Rank(RubricTest):
    name = "rank"
    automatic = False  # it needs the whole class
    uses_scores = False

    class Keys(CriterionKeys):
        full_at: Count | None = key("The rank that gets full points")
        zero_at: Count | None = key("The rank that gets no points")
        steps: StepKeys = key("The points for reaching each rank, such as {3: 10}", {})
        source: Text | None = key("A finished league to take the ranks from", alias="from")

    def read(self, options: Options) -> _Settings:
        source = options.path("from") if options.keys.source else None
        if steps := read_steps(options, RANKS):
            return _Settings(steps, source)
        for name, meaning in ("full_at", "full points"), ("zero_at", "no points"):
            if not options.has(name):
                options.complain(name, f"is missing; give the rank that gets {meaning}")
        full, zero = options.keys.full_at, options.keys.zero_at
        if full and zero and zero <= full:
            options.complain("zero_at", "must be a later rank than full_at")
        return _Settings((zero, full), source)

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
            row = evidence.standings().get(evidence.id)
        else:
            names = [each.casefold() for each in (evidence.id, *evidence.names)]
            row = next(filter(None, map(settings.rows.get, names)), None)
        if row is None:
            unranked = Note.of("rank_missing", "it is not in those standings").to_decide()
            return Mark(0, "it did not take part", flag=unranked)
        content, flag = evidence.tally.entrant.content, None
        if settings.contents.get(row.id, content) != content:
            wording = "its rank is that of other files than it has handed in here"
            flag = Note.of("rank_of_other_files", wording)
        # Those who go out first share a rank, which an empty file would get too.
        failures = sum(fault.at_start for fault in row.faults)
        never_here = settings.rows is None and evidence.tally.never_started
        mark = _by_rank(row.rank, settings.scale)
        if row.left_out or never_here or failures == row.matches > 0:
            mark = Mark(0, "it did not start in any match")
        # A bye, or a rival that crashed sooner, can lift a player that never made a move.
        elif mark.share and row.expelled == row.matches > 0:
            wording = "it has points for its rank, but was expelled from every match"
            flag = flag or Note.of("rank_though_expelled", wording)
        elif mark.share and failures:
            wording = "it has points for its rank, but did not start in every match"
            flag = flag or Note.of("rank_though_not_started", wording)
        return replace(mark, flag=flag)

    def interval(self, settings: _Settings, evidence: Evidence) -> Interval | None:
        """The rank could be that of anyone it is tied with. A rank from another league is fixed."""
        rows = evidence.standings() if settings.rows is None else {}
        if (row := rows.get(evidence.id)) is None:
            return None
        ahead = sum(rows[each].rank < row.rank for each in row.tied_with)
        behind = len(row.tied_with) - ahead

        def ends(times: float) -> Range:
            up, down = (round(places / math.sqrt(times)) for places in (ahead, behind))
            return row.rank - up, row.rank + down

        if isinstance(settings.scale, Steps):
            return replace(settings.scale.interval(ends, 0), thresholds=())
        return Interval(ends, in_proportion(*settings.scale), (), evidence.estimate.errors)


def _by_rank(rank: int, scale: tuple[int, int] | Steps) -> Mark:
    if isinstance(scale, Steps):
        reached = scale.reached(rank, 0)
        return Mark(scale.share(reached), f"its rank was {rank}, {scale.describe(reached)}")
    zero, full = scale
    reason = f"its rank was {rank}, where no points is {zero} and full points is {full}"
    return Mark(in_proportion(zero, full)(rank), reason)
