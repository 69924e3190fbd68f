"""Play two players on the same deals until it is known which is better.

Deals are weighed in their own order, and whatever was played beyond the one that settles it is
dropped. So the number of jobs has no effect.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from cutcard.core.faults import Fault
from cutcard.core.text import ConfigError, Context, Note, Notes, worded
from cutcard.match.result import MatchResult
from cutcard.match.spec import Terms
from cutcard.programs.entry import Entry
from cutcard.store.store import Fixture, SeatRow

from .league import League
from .one_match import distinct
from .plan import Plan
from .runner import Runner, open_runner, scored
from .schedules.built_in import Gauntlet, RoundRobin
from .scoring.built_in import LuckAdjusted, Meetings, Record, Wins
from .scoring.scoring import Difference, Ledger, Scoring, Verdict

_MOST_KEPT, _MOST_SEAT_ROUNDS_KEPT = 40, 20_000  # matches; about 12 MB of Blackjack's replays
_Deal = list[tuple[Fixture, MatchResult]]
_Ids = tuple[str, str]


@dataclass(frozen=True)
class Comparison:
    ids: _Ids
    scoring: Scoring
    verdict: Verdict
    difference: Difference
    fault: tuple[str, Fault] | None  # whose it was; it ends the comparison
    record: Record | None  # the first player's, under a pairwise scoring
    terms: Terms
    played: int  # how many matches
    kept: Sequence[tuple[int, MatchResult]]  # with their deals: the fault's, then the first few


def compare(
    league: League,
    players: Sequence[Entry],
    context: Context,
    *,
    margin: float,
    most_deals: int,
    seed: str,
) -> Comparison:
    league = _of_two(league, players)
    first, second = (each.id for each in league.contestants)
    ids = (first, second)
    scoring = Wins().with_keys({}) if league.scoring.pairwise else league.scoring
    differences = {scoring: Difference(scoring.bounds[1] - scoring.bounds[0])}
    if scoring.in_points and league.game.measures_luck:
        # Raw scores can hide a rare ruin behind many small wins. Adjusted ones have the same mean
        # and cannot, so they must agree.
        differences[LuckAdjusted().with_keys({})] = Difference()
    rounds = league.terms.setup.rounds
    luck = any(each.needs_luck for each in differences)

    verdict: Verdict = "unsettled"
    fault, meetings = None, Meetings()
    played, kept = 0, list[tuple[int, MatchResult]]()
    room = min(_MOST_SEAT_ROUNDS_KEPT // (rounds * league.terms.setup.seats) or 1, _MOST_KEPT)
    with open_runner(league, context) as runner:
        for number, deal in enumerate(_deals(runner, seed, most_deals, luck), 1):
            matches = [_rows(fixture, result) for fixture, result in deal]
            played += len(deal)
            kept += [(number, result) for _, result in deal[: room - len(kept)]]
            if found := _fault_in(deal, ids, context.notes):
                faulty, fault = found[0], found[1:]
                kept = [(number, faulty), *(each for each in kept if each[1] is not faulty)]
                break
            for match in matches:
                meetings.add(match)
            extra_bets = (_mean_bet(matches, first) - _mean_bet(matches, second)) * rounds
            for each, difference in differences.items():
                ledger = Ledger(each)
                for match in matches:
                    ledger.add(match)
                scores = ledger.means(ids)
                difference.add(scores[first], scores[second], extra_bets if each.in_points else 0)
            context.progress("deals", number, most_deals)
            own, *others = (each.verdict(margin) for each in differences.values())
            if own != "unsettled" and all(each == own for each in others):
                verdict = own
                break
    record = meetings.record(first, meetings.rivals(first)) if scoring.pairwise else None
    difference = differences[scoring]
    return Comparison(ids, scoring, verdict, difference, fault, record, league.terms, played, kept)


def _of_two(league: League, players: Sequence[Entry]) -> League:
    game, terms = league.game, league.terms
    face_to_face = game.min_seats <= 2 == game.max_seats
    if not face_to_face and not league.others and game.min_seats > 1:
        raise ConfigError(worded("compare_needs_filler", game=game.name))
    seats = 2 if face_to_face else terms.setup.seats if league.others else 1
    if objection := league.scoring.objection(game, seats):
        raise ConfigError(f"`scoring: {league.scoring.name}` cannot be used: {objection}")
    return replace(
        league,
        terms=replace(terms, setup=replace(terms.setup, seats=seats)),
        contestants=tuple(distinct(players)),
        others=() if face_to_face else league.others,
        schedule=(RoundRobin() if face_to_face else Gauntlet()).with_keys({}),
        rotation="cyclic" if face_to_face else league.rotation,  # or one would always move first
    )


def _deals(runner: Runner, seed: str, most: int, luck: bool) -> Iterator[_Deal]:
    league = runner.league
    prepared = runner.prepare([*league.contestants, *league.others])
    plan = Plan(league, seed, {id_: each.entrant for id_, each in prepared.items()})
    fixtures, sent = itertools.tee(plan.fixtures(range(most)))
    results = map(scored, runner.finish_in_order(plan.spec(each, luck) for each in sent))
    for _, deal in itertools.groupby(fixtures, key=lambda each: each.sample):
        yield [(each, next(results)) for each in deal]


def _rows(fixture: Fixture, result: MatchResult) -> list[SeatRow]:
    return [
        SeatRow(
            *(result.id, fixture.sample, fixture.table, number, seat.player, seat.name),
            *(seat.score, seat.luck, seat.fault, seat.substitutions, seat.stakes, ""),
        )
        for number, seat in enumerate(result.seats, 1)
    ]


def _fault_in(deal: _Deal, ids: _Ids, notes: Notes) -> tuple[MatchResult, str, Fault] | None:
    for result, seat in ((each, seat) for _, each in deal for seat in each.seats):
        fault = seat.fault or (seat.substitutions.first if seat.substitutions else None)
        if fault and seat.player in ids:
            return result, seat.player, fault
        if fault:
            notes.add(Note.of("rival_faulted", id=seat.player, cause=fault.cause))
    return None


def _mean_bet(matches: list[list[SeatRow]], id_: str) -> float:
    own = [seat.stakes for seat in itertools.chain(*matches) if seat.player == id_]
    return sum(each.mean_bet for each in own if each) / len(own)
