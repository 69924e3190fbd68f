"""The standings, worked out from the store alone."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from cutcard.core.text import ConfigError, Note, listing, worded
from cutcard.sandbox import guards
from cutcard.store.records import Contest, Meeting
from cutcard.store.store import Store

from .built_in import Meetings, StagePoints
from .scoring import Scoring, ties
from .summary import Season, Summary, summarise

JSON_VERSION = 1
_NOT_IN_JSON = ("scored_by", "points", "meetings", "contest")  # of the standings


@dataclass(frozen=True)
class MatchFault:
    match: str
    round: int
    kind: str
    detail: str
    cause: str
    at_start: bool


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
    substituted: int  # moves that were replaced by safe ones
    tied_with: tuple[str, ...]
    student: str | None
    late: bool | None
    repairs: tuple[str, ...]
    wins: int | None = None  # these three under a pairwise scoring
    draws: int | None = None
    losses: int | None = None
    group: int = 1  # players who are not linked by matches are ranked apart
    # Its rank in the last finished run that had other matches. It is left out of comparisons.
    previous_rank: int | None = field(default=None, compare=False)
    tie_break: float | None = None  # in a Swiss contest, the mean score of its opponents
    byes: int | None = None  # in a contest
    still_in: bool = False  # in an unfinished knock-out, where `rank` is the worst it can get
    nights: int | None = None  # in a cumulative season, the runs that its matches are from
    left_out: str | None = None  # why it cannot start, if it therefore played no match
    is_back: bool = field(default=False, compare=False)  # it missed that run, but is not new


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
    meetings: Meetings | None = field(default=None, repr=False, compare=False)
    contest: Contest | None = field(default=None, repr=False, compare=False)
    season: Season | None = None  # if it is cumulative

    def to_json(self) -> dict[str, Any]:
        """What `--format json` prints."""
        shown = {name: value for name, value in vars(self).items() if name not in _NOT_IN_JSON}
        found = {"version": JSON_VERSION, **json.loads(json.dumps(shown, default=vars))}
        if contest := self.contest:
            found["stages"] = [[_plain_table(x, contest) for x in each] for each in contest.stages]
        return found


def _plain_table(table: Meeting, contest: Contest) -> dict[str, Any]:
    found = {"ids": list(table.ids), "scores": list(table.scores)}
    points = {"points": [_tidy(float(each)) for each in table.points.values()]}
    return found | points if contest.points else found


def read_standings(folder: str | os.PathLike[str]) -> Standings:
    """The standings of the league that was last run in `folder`, finished or not."""
    with Store(Path(folder)) as store:
        return rank(summarise(store, whole_season=True))


def final_standings(folder: Path) -> Standings:
    """The standings of a finished league, for seeding or for marks. Raises if it is unfinished."""
    with Store(folder) as store:
        standings = rank(summarise(store, whole_season=True), with_ties=False)
    if not standings.complete:
        raise ConfigError(f"the league in {folder} is unfinished; run it to its end first")
    if any(row.group > 1 for row in standings.standings):
        raise ConfigError(worded("groups_apart", folder=folder))
    return standings


def rank(summary: Summary, with_ties: bool = True) -> Standings:
    league, contest = summary.league, summary.contest
    if contest and contest.ranks:
        rows = list(_by_contest(summary, contest))
    else:
        rows = list(_by_score(summary, with_ties))
    last = len(rows) + 1
    for id_ in sorted(id_ for id_, tally in summary.tallies.items() if tally.left_out):
        row = _row(summary, id_, last)  # whose trial matches give only the reason
        rows.append(replace(row, matches=0, expelled=0, left_out=row.faults[0].cause))
    shown = StagePoints().with_keys({}) if contest and contest.points else summary.scoring
    return Standings(
        name=league.name,
        game=league.terms.game,
        scoring=league.scoring,
        matches=summary.played,
        planned=summary.planned,
        complete=summary.complete,
        guards=summary.guards,
        warnings=tuple(dict.fromkeys(note.text for note in notes_of(summary))),
        standings=_with_distinct_names(rows),
        unit=shown.unit(league.unit),
        scored_by=shown,
        points=league.unit,
        meetings=summary.meetings,
        contest=contest,
        season=summary.season,
    )


def _by_contest(summary: Summary, contest: Contest) -> Iterator[Standing]:
    byes = Counter(table.ids[0] for table in contest.tables() if len(table.ids) == 1)
    still_in, breaks = set(contest.still_in), contest.tie_breaks()
    for id_, rank in contest.ranks.items():
        row = replace(_row(summary, id_, rank), byes=byes[id_], still_in=id_ in still_in)
        if contest.points:
            score = _tidy(contest.points[id_])
            row = replace(row, score=score, tie_break=_tidy(breaks[id_]), low=None, high=None)
        yield row


def _by_score(summary: Summary, with_ties: bool) -> Iterator[Standing]:
    def merit(id_: str) -> tuple[bool, float]:  # whoever has not yet played goes last
        return not summary.tallies[id_].matches, -_tidy(summary.scores[id_].mean)

    for number, group in enumerate(_groups(summary), 1):
        order = sorted(sorted(group), key=merit)
        tied = ties([summary.scores[id_] for id_ in order]) if with_ties else [[]] * len(order)
        ranks: dict[tuple[bool, float], int] = {}
        for index, id_ in enumerate(order):
            row = _row(summary, id_, ranks.setdefault(merit(id_), index + 1))
            yield replace(row, group=number, tied_with=tuple(order[n] for n in tied[index]))


def _groups(summary: Summary) -> list[set[str]]:
    ranked = {id_ for id_, x in summary.tallies.items() if x.entrant.ranked and not x.left_out}
    linked = summary.meetings.groups() if summary.meetings else []
    others = [group & ranked for group in linked if group & ranked][1:]
    return [ranked.difference(*others), *others]


def _row(summary: Summary, id_: str, rank: int) -> Standing:
    tally, estimate, meetings = summary.tallies[id_], summary.scores[id_], summary.meetings
    margin, (least, most) = estimate.margin, summary.scoring.bounds
    previous = summary.earlier[-1].ranks.get(id_) if summary.earlier else None
    return Standing(
        rank=rank,
        id=id_,
        name=tally.name or id_,
        matches=tally.matches,
        total=_tidy(tally.total),
        raw=_tidy(tally.total / max(tally.matches, 1)),
        score=_tidy(estimate.mean),
        low=None if margin is None else _tidy(max(estimate.mean - margin, least)),
        high=None if margin is None else _tidy(min(estimate.mean + margin, most)),
        expelled=len(tally.faults),
        faults=tuple(
            MatchFault(match, x.round, str(x.kind), x.detail, x.cause, x.at_start)
            for match, x in tally.faults
        ),
        substituted=tally.substituted,
        tied_with=(),
        student=tally.entrant.student,
        late=tally.entrant.late,
        repairs=tally.entrant.repairs,
        previous_rank=previous,
        is_back=previous is None and any(id_ in night.ranks for night in summary.earlier),
        nights=len(tally.nights) if summary.season else None,
        **(meetings.record(id_, meetings.rivals(id_))._asdict() if meetings else {}),
    )


def _tidy(number: float) -> float:
    """Without the last bits, which depend on the order of addition, and without -0.0."""
    return round(number, 9) + 0.0


def _with_distinct_names(rows: list[Standing]) -> tuple[Standing, ...]:
    before = None
    while rows != before:  # and not until the names differ, since ids may differ only in case
        uses, before = Counter(row.name.casefold() for row in rows), list(rows)
        for index, row in enumerate(before):
            if uses[row.name.casefold()] > 1 and not row.name.endswith(f"({row.id})"):
                rows[index] = replace(row, name=f"{row.name} ({row.id})")
    return tuple(rows)


def notes_of(summary: Summary) -> Iterator[Note]:
    yield from summary.league.notes
    played, planned = summary.played, summary.planned
    if played and (weak := guards.weakness(summary.guards, summary.league.terms.confined)):
        yield weak
    if played < planned:
        yield Note.of("matches_unplayed", played=played, planned=planned)
    elif not summary.complete:
        yield Note.of("run_stopped")
    elif not (summary.contest and summary.contest.ranks) and len(groups := _groups(summary)) > 1:
        some = "; ".join(listing(sorted(group), 3) for group in groups[:10])
        yield Note.of("groups_never_met", number=len(groups), some=some)
    if summary.league.is_cumulative and not summary.season:
        yield Note.of("season_not_marked")
    for id_, tally in summary.tallies.items():
        if tally.faults and not tally.entrant.ranked:
            times, detail = len(tally.faults), tally.faults[0].fault.detail.splitlines()[0]
            yield Note.of("opponent_expelled", times=times, detail=detail).about(id_)
