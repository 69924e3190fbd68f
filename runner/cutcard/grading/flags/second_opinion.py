"""Find the marks that luck, bets or a forfeit decided, by marking the same matches without them.

It never changes a mark. It applies to games that report their stakes.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from cutcard.core.errors import ConfigError
from cutcard.core.text import amount, listing
from cutcard.grading.assignment import Assignment
from cutcard.grading.fitness import scorings_that_count
from cutcard.grading.mark import Flag
from cutcard.grading.rubric.criterion import Criterion, Evidence
from cutcard.league.scoring.means import LuckAdjusted, PerBet
from cutcard.league.scoring.scoring import Scoring
from cutcard.league.scoring.statistics import Estimate
from cutcard.league.scoring.summary import Summary

_ADJUSTED, _PER_BET = LuckAdjusted().with_keys({}), PerBet().with_keys({})
_WORTH_SAYING = 0.1  # of a criterion's points


def _applies(league: Assignment) -> bool:
    has_stakes = league.game.missed_round is not None
    return has_stakes and any(each.in_points for each in scorings_that_count(league))


def scorings_needed(league: Assignment) -> list[Scoring]:
    criteria = league.rubric.criteria if league.rubric and _applies(league) else ()
    return [each.counted.under(scoring) for each in criteria for scoring in (_ADJUSTED, _PER_BET)]


def cautions(league: Assignment) -> Iterator[str]:
    for scoring in scorings_that_count(league) if _applies(league) else ():
        if scoring.in_points and not scoring.needs_luck:
            yield (
                f"marks under `scoring: {scoring.name}` can be gamed: a player that raises its "
                "bets until it is ahead nearly always wins a little. `scoring: per_bet` marks the "
                "play, and `luck_adjusted` the betting too"
            )


@dataclass(frozen=True)
class Doubt:
    criterion: str
    cause: str  # luck, bets or forfeit
    given: float  # the points with that cause, and without it
    otherwise: float
    mean_bet: float

    @property
    def flag(self) -> Flag:
        what = {"luck": "luck", "bets": "the size of its bets", "forfeit": "the forfeit"}
        points = f"{self.otherwise:g}, not {self.given:g}"
        return Flag(f"{self.criterion}: without {what[self.cause]} it would get {points}")

    @property
    def advice(self) -> str | None:
        """For the student."""
        if self.cause == "luck" or self.otherwise < self.given:
            return None
        cost = f"{round(self.otherwise - self.given, 2):g} of the points for {self.criterion}"
        if self.cause == "forfeit":
            return f"Being expelled forfeits a whole match, and that cost {cost}."
        return (
            f"Your bets cost {cost}. You bet {amount(self.mean_bet)} a round on average, which "
            f"multiplies what your play loses: at the smallest bet it would get {self.otherwise:g}."
        )


def doubts(
    league: Assignment, summary: Summary, criterion: Criterion, evidence: Evidence
) -> Iterator[Doubt]:
    tally, setup = evidence.tally, league.terms.setup
    applies = criterion.test.uses_scores and evidence.scoring.in_points
    if not (applies and tally.bets and _applies(league)):
        return
    adjusted, per_bet = (
        summary.estimates[criterion.counted.under(x)] for x in (_ADJUSTED, _PER_BET)
    )
    least = league.game.least_bet(setup)
    references = {id_: adjusted[id_] for id_ in evidence.references}
    flat = per_bet[evidence.id].times(least * setup.rounds)

    def points(estimate: Estimate, references: Mapping[str, Estimate]) -> float:
        supposed = replace(evidence, estimate=estimate, references=references)
        return criterion.points_for(criterion.test.mark(criterion.settings, supposed).share)

    try:
        given = points(evidence.estimate, evidence.references)
        without_luck = points(adjusted[evidence.id], references)
        steps = [("luck", given, without_luck)]
        # A criterion with a scoring of its own is there to mark the betting.
        if criterion.scoring is None and (tally.faults or fmean(tally.bets) > least):
            cause = "forfeit" if tally.faults else "bets"
            steps.append((cause, without_luck, points(flat, references)))
    except ConfigError:  # the criterion's ends are not in order without luck
        return
    for cause, one, other in steps:
        if abs(one - other) > _WORTH_SAYING * criterion.points:
            yield Doubt(criterion.name, cause, one, other, fmean(tally.bets))


def warnings(found: Mapping[str, Sequence[Doubt]]) -> Iterator[str]:
    remedies = {
        "bets": "the size of their bets, not their play, decided the marks of {}. "
        "`scoring: per_bet` marks the play alone",
        "forfeit": "the forfeit for an expulsion, not their play, decided the marks of {}. "
        "`scoring: per_bet` charges only for the rounds that were missed, so keep `rounds` small",
    }
    for cause, remedy in remedies.items():
        if ids := [id_ for id_, own in found.items() if any(d.cause == cause for d in own)]:
            yield remedy.format(listing(ids))
