"""Find the marks that luck, bets or a forfeit decided, by marking the same matches without them.

It never changes a mark. It applies to games that report their stakes.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from statistics import fmean

from cutcard.core.errors import ConfigError
from cutcard.core.notes import Note
from cutcard.grading.assignment import Assignment
from cutcard.grading.fitness import scorings_that_count
from cutcard.grading.rubric.criterion import Criterion, Evidence
from cutcard.league.scoring.means import LuckAdjusted, PerBet
from cutcard.league.scoring.scoring import Scoring
from cutcard.league.scoring.statistics import Estimate
from cutcard.league.scoring.summary import Summary

_ADJUSTED, _PER_BET = LuckAdjusted().with_keys({}), PerBet().with_keys({})
_WORTH_SAYING = 0.1  # of a criterion's points
_FLAGS = {
    "luck": "{criterion}: without luck it would get {otherwise:g}, not {given:g}",
    "bets": "{criterion}: without the size of its bets it would get {otherwise:g}, not {given:g}",
    "forfeit": "{criterion}: without the forfeit it would get {otherwise:g}, not {given:g}",
}
_ADVICE = {
    "bets": "Your bets cost {cost:g} of the points for {criterion}. You bet {bet:amount} a round "
    "on average, which multiplies what your play loses: at the smallest bet it would get "
    "{otherwise:g}.",
    "forfeit": "Being expelled forfeits a whole match, and that cost {cost:g} of the points for "
    "{criterion}.",
}
_REMEDIES = {
    "bets": "the size of their bets, not their play, decided the marks of {ids}. "
    "`scoring: per_bet` marks the play alone",
    "forfeit": "the forfeit for an expulsion, not their play, decided the marks of {ids}. "
    "`scoring: per_bet` charges only for the rounds that were missed, so keep `rounds` small",
}


def _applies(league: Assignment) -> bool:
    has_stakes = league.game.missed_round is not None
    return has_stakes and any(each.in_points for each in scorings_that_count(league))


def scorings_needed(league: Assignment) -> list[Scoring]:
    criteria = league.rubric.criteria if league.rubric and _applies(league) else ()
    return [each.counted.under(scoring) for each in criteria for scoring in (_ADJUSTED, _PER_BET)]


def cautions(league: Assignment) -> Iterator[Note]:
    for scoring in scorings_that_count(league) if _applies(league) else ():
        if scoring.in_points and not scoring.needs_luck:
            wording = (
                "marks under `scoring: {scoring}` can be gamed: a player that raises its "
                "bets until it is ahead nearly always wins a little. `scoring: per_bet` marks the "
                "play, and `luck_adjusted` the betting too"
            )
            yield Note.of("bets_can_game_marks", wording, scoring=scoring.name)


def doubts(
    league: Assignment, summary: Summary, criterion: Criterion, evidence: Evidence
) -> Iterator[Note]:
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
            facts = {"criterion": criterion.name, "given": one, "otherwise": other}
            yield Note.of(f"decided_by_{cause}", _FLAGS[cause], **facts)
            if cause in _ADVICE and other >= one:
                costs = {"cost": round(other - one, 2), "bet": fmean(tally.bets)}
                yield Note.of(f"cost_of_{cause}", _ADVICE[cause], **facts, **costs).for_student()


def remedies(notes: Collection[Note]) -> Iterator[Note]:
    for cause, wording in _REMEDIES.items():
        if ids := [*{x.subject: None for x in notes if x.code == f"decided_by_{cause}"}]:
            yield Note.of(f"marks_by_{cause}", wording, ids=ids)
