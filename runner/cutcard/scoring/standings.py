"""The standings, worked out from the store alone."""

from __future__ import annotations

import os
from collections import Counter
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from cutcard.core.text import count
from cutcard.sandbox import guards
from cutcard.store.store import Store

from .scoring import Scoring
from .statistics import Estimate, ties
from .summary import Incident, Summary, Tally, summarise

JSON_VERSION = 1


@dataclass(frozen=True)
class MatchFault:
    match: str
    round: int
    kind: str
    detail: str
    cause: str
    at_start: bool

    @classmethod
    def of(cls, incident: Incident) -> MatchFault:
        match, fault = incident
        return cls(match, fault.round, str(fault.kind), fault.detail, fault.cause, fault.at_start)


@dataclass(frozen=True)
class Standing:
    rank: int
    id: str
    name: str
    matches: int
    total: float  # the game's own scores, over all its matches
    raw: float  # their mean
    score: float  # the mean that ranks
    low: float | None
    high: float | None
    expelled: int
    faults: tuple[MatchFault, ...]
    substituted: int  # invalid moves that were replaced by safe ones
    tied_with: tuple[str, ...]
    student: str | None
    late: bool | None
    repairs: tuple[str, ...]


@dataclass(frozen=True)
class Standings:
    name: str
    game: str
    scoring: str
    matches: int  # played
    planned: int
    complete: bool
    guards: tuple[str, ...]  # those that held in every match
    warnings: tuple[str, ...]
    standings: tuple[Standing, ...]
    unit: str  # of the scores
    scored_by: Scoring = field(repr=False)
    points: str = field(repr=False)  # the unit of `total` and `raw`

    def to_json(self) -> dict[str, Any]:
        """What `--format json` prints."""
        rows = [
            _fields(row) | {"faults": [_fields(fault) for fault in row.faults]}
            for row in self.standings
        ]
        return {"version": JSON_VERSION} | _fields(self) | {"standings": rows}


def _fields(record: Any) -> dict[str, Any]:
    values = {each.name: getattr(record, each.name) for each in fields(record) if each.repr}
    return {
        key: list(value) if isinstance(value, tuple) else value for key, value in values.items()
    }


def read_standings(folder: str | os.PathLike[str]) -> Standings:
    """The standings of the league that was last run in `folder`, finished or not."""
    with Store(Path(folder)) as store:
        return rank(summarise(store))


def rank(summary: Summary) -> Standings:
    ranked = [(t, summary.scores[id_]) for id_, t in summary.tallies.items() if t.entrant.ranked]

    def merit(tally: Tally, estimate: Estimate) -> tuple[bool, float]:
        return not tally.matches, -_tidy(estimate.mean)  # whoever has not yet played goes last

    ranked.sort(key=lambda each: (*merit(*each), each[0].entrant.id))
    names = _distinct_names([tally for tally, _ in ranked])
    ids = [tally.entrant.id for tally, _ in ranked]
    tied = ties([estimate for _, estimate in ranked])
    ranks: dict[tuple[bool, float], int] = {}
    rows = []
    for index, (tally, estimate) in enumerate(ranked):
        margin = estimate.margin
        rows.append(
            Standing(
                rank=ranks.setdefault(merit(tally, estimate), index + 1),
                id=tally.entrant.id,
                name=names[index],
                matches=tally.matches,
                total=_tidy(tally.total),
                raw=_tidy(tally.total / max(tally.matches, 1)),
                score=_tidy(estimate.mean),
                low=None if margin is None else _tidy(estimate.mean - margin),
                high=None if margin is None else _tidy(estimate.mean + margin),
                expelled=len(tally.faults),
                faults=tuple(map(MatchFault.of, tally.faults)),
                substituted=tally.substituted,
                tied_with=tuple(ids[other] for other in tied[index]),
                student=tally.entrant.student,
                late=tally.entrant.late,
                repairs=tally.entrant.repairs,
            )
        )
    league = summary.league
    return Standings(
        name=league.name,
        game=league.terms.game,
        scoring=league.scoring,
        matches=summary.played,
        planned=summary.planned,
        complete=summary.complete,
        guards=summary.guards,
        warnings=tuple(dict.fromkeys(warnings_of(summary))),
        standings=tuple(rows),
        unit=summary.scoring.unit(league.unit),
        scored_by=summary.scoring,
        points=league.unit,
    )


def _tidy(number: float) -> float:
    """Without the last bits, which depend on the order of addition, and without -0.0."""
    return round(number, 9) + 0.0


def _distinct_names(tallies: list[Tally]) -> list[str]:
    names = [tally.name or tally.entrant.id for tally in tallies]
    while len({name.casefold() for name in names}) < len(names):
        uses = Counter(name.casefold() for name in names)
        before = list(names)
        for index, tally in enumerate(tallies):
            if uses[names[index].casefold()] > 1 and not names[index].endswith(
                f"({tally.entrant.id})"
            ):
                names[index] += f" ({tally.entrant.id})"
        if names == before:  # ids that differ only in letter case
            break
    return names


def warnings_of(summary: Summary) -> list[str]:
    warnings = list(summary.league.warnings)
    if summary.played and (weak := guards.warning(summary.guards, summary.league.terms.confined)):
        warnings.append(weak)
    if summary.played < summary.planned:
        warnings.append(
            f"unfinished: {summary.played:,} of {count(summary.planned, 'match')} have been played"
        )
    elif not summary.complete:
        warnings.append("unfinished: the run was stopped before its end; run it again")
    for id_, tally in summary.tallies.items():
        if tally.faults and not tally.entrant.ranked:
            warnings.append(
                f"{id_} is not a contestant, but was expelled {count(len(tally.faults), 'time')}, "
                f"which can move the others' scores: {tally.faults[0].fault.detail.splitlines()[0]}"
            )
    return warnings
