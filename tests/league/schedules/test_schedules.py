"""Who plays whom, on which deals, and how sure the standings are."""

import functools
import itertools
import math
from collections import Counter, defaultdict
from random import Random
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cutcard import ConfigError
from cutcard.core.in_process import in_process
from cutcard.core.referee import Referee, new_table
from cutcard.games.highlow import HighLow, players
from cutcard.league.plan import Plan, check_size, count_matches
from cutcard.league.schedules.built_in import Balanced
from cutcard.league.schedules.schedule import Field
from cutcard.league.scoring.scoring import Samples, t_value, ties
from cutcard.load import league_of
from cutcard.match.spec import Entrant, Program
from cutcard.testing.conformance import setup_of


def league(ids, game="highlow", **settings):
    contestants = [{"id": id_, "path": "builtin:drone"} for id_ in ids]
    return league_of({"game": game, "contestants": contestants, **settings})


def fixtures(league, seed="s"):
    entrants = {e.id: Entrant(e.id, Program()) for e in league.contestants + league.others}
    return list(Plan(league, seed, entrants).fixtures())


def seating(fixture):
    return fixture.players


def meetings(players, seats, each):
    ids = tuple(map(str, range(players)))
    tables = list(Balanced().tables(Field(ids, seats, each, "seed")))
    assert all(len(set(table)) == seats for table in tables)
    pairs = Counter(pair for table in tables for pair in itertools.combinations(sorted(table), 2))
    plays = Counter(itertools.chain(*tables))
    return [plays[id_] for id_ in ids], [pairs[p] for p in itertools.combinations(sorted(ids), 2)]


@settings(max_examples=12)
@given(st.integers(6, 40), st.integers(1, 6), st.integers(1, 12))
def test_balanced_gives_everyone_its_tables(players, seats, each):
    plays, pairs = meetings(players, seats, each)
    assert min(plays) == each and max(plays) == each + bool(players * each % seats)
    assert max(pairs) - min(pairs) <= 3


@pytest.mark.parametrize(
    ("players", "seats", "each", "spread"),
    [
        (7, 3, 3, 0),
        (9, 3, 4, 0),
        (13, 4, 4, 0),
        (8, 4, 7, 0),
        (10, 2, 9, 0),
        (150, 4, 20, 1),
        (150, 6, 20, 2),
    ],
)
def test_balanced_finds_even_meetings(players, seats, each, spread):
    pairs = meetings(players, seats, each)[1]
    assert max(pairs) - min(pairs) <= spread


@pytest.mark.parametrize("rotation", ["none", "cyclic", "all"])
@pytest.mark.parametrize(
    ("ids", "more"),
    [
        ("abcde", {}),
        ("ab", {}),
        ("abcdef", {"schedule": "balanced", "tables_each": 3}),
        ("abcd", {"schedule": "balanced", "tables_each": 3}),
        ("abc", {"schedule": "gauntlet", "opponents": ["builtin:drone", "builtin:counter"]}),
    ],
)
def test_each_deal_is_played_under_every_rotation(ids, more, rotation):
    described = league(ids, rotation=rotation, deals=2, **more)
    plan = fixtures(described)
    assert len({each.match for each in plan}) == len(plan) == count_matches(described)
    seats_taken = defaultdict(list)
    for each in plan:
        for seat, id_ in enumerate(seating(each)):
            seats_taken[id_, each.sample, each.deal].append(seat)
    assert len({key[1:] for key in seats_taken}) == len({key[1] for key in seats_taken})
    if rotation == "none":
        assert all(
            [i for i in seating(f) if i in ids] == sorted(set(seating(f)) & set(ids)) for f in plan
        )
    else:
        assert all(len({seats.count(n) for n in range(4)}) == 1 for seats in seats_taken.values())


def test_neighbours_change_from_deal_to_deal():
    orders = map(seating, fixtures(league("abcd", deals=20)))
    assert {order[1] for order in orders if order[0] == "a"} == {"b", "c", "d"}


def test_a_gauntlet_is_the_same_for_everyone_whoever_else_enters():
    def experience(ids, who):
        plan = fixtures(
            league(ids, schedule="gauntlet", deals=3, opponents=["builtin:drone", "builtin:random"])
        )
        return [
            (f.deal, ["me" if i == who else i for i in seating(f)])
            for f in plan
            if who in seating(f)
        ]

    assert experience("a", "a") == experience("zab", "a") == experience("zab", "z")


def test_a_round_robin_too_large_is_refused_with_what_to_write_instead():
    with pytest.raises(
        ConfigError, match=r"(?s)14,297,000,725 tables.*\nschedule: balanced\ntables_each: 20"
    ):
        check_size(league(map(str, range(150)), game="blackjack"))


@pytest.mark.parametrize(
    ("freedom", "value"),
    [(1, 12.706), (2, 4.303), (3, 3.182), (9, 2.262), (30, 2.042), (100, 1.984), (120, 1.980)],
)
def test_t_values(freedom, value):
    assert t_value(freedom) == pytest.approx(value, abs=0.0006)


def test_each_t_value_in_the_table_holds_95_percent():
    for freedom in range(1, 101):
        # P(|T| < t) is a finite series for whole degrees of freedom.
        angle, odd = math.atan(t_value(freedom) / math.sqrt(freedom)), freedom % 2
        series, term = 0.0, math.cos(angle) ** odd
        for power in range(odd, freedom - 1, 2):
            series += term
            term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
        series *= math.sin(angle)
        assert ((angle + series) * 2 / math.pi if odd else series) == pytest.approx(0.95)


def estimate(scores, first=0):
    samples = Samples()
    for sample, rotations in enumerate(scores, first):
        for score in rotations:
            samples.add(sample, score)
    return samples.estimate()


def test_the_unit_is_the_deal():
    result = estimate([[0, 2], [2, 4], [-50, 60]])  # means of 1, 3 and 5
    assert (result.mean, result.margin) == (3, pytest.approx(4.303 * 2 / 3**0.5, abs=0.001))
    assert estimate([[1, 2, 3]]).margin is None


def test_shared_deals_are_compared_in_pairs():
    random = Random(1)
    luck = [random.gauss(0, 50) for _ in range(20)]
    one, other = ([[each + edge + random.gauss(0, 1)] for each in luck] for edge in (0, 3))
    assert ties([estimate(one), estimate(other)]) == [[], []]
    assert ties([estimate(one), estimate(other, first=20)]) == [[1], [0]]
    assert ties([estimate(one), estimate([*other, [fmean(luck) + 3]])]) == [[], []]


STRATEGIES = dict(zip("abcdef", [players.Swapper, players.Drone] * 3, strict=True))


@functools.lru_cache(1000)  # six ids share two strategies, so many of their matches are alike
def scores_of(deal, *seated):
    """Without the luck and the record of rounds that `simulate` adds."""
    game = HighLow()
    setup = setup_of(game, 4, 3, None, None)
    table = new_table(game, setup, deal)
    return Referee(game, table, in_process(game, setup, dict(enumerate(seated, 1)))).run().scores


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"deals": 1},
        {"schedule": "balanced", "tables_each": 4, "deals": 3},
        {"schedule": "gauntlet", "opponents": ["builtin:swapper"], "deals": 10},
    ],
    ids=["round_robin", "balanced", "gauntlet"],
)
def test_intervals_cover_the_truth(settings):
    """Real HighLow leagues. The truth is a player's mean over all of them."""
    # In a gauntlet the other drones would repeat b, and a swapper among swappers always scores 0.
    ids = "b" if "opponents" in settings else "abcdef"
    described, estimates = league(ids, **settings), defaultdict(list)
    for seed in range(300 if "opponents" in settings else 100):
        samples = defaultdict(Samples)
        for each in fixtures(described, str(seed)):
            seated = [STRATEGIES.get(id_, players.Swapper) for id_ in seating(each)]
            scores = scores_of(each.deal, *seated)
            for id_, score in zip(seating(each), scores.values(), strict=True):
                samples[id_].add(each.sample, score)
        for id_ in ids:
            estimates[id_].append(samples[id_].estimate())
    covered = []
    for results in estimates.values():
        truth = fmean(each.mean for each in results)
        covered += [abs(each.mean - truth) <= each.margin for each in results]
    print(f"{described.schedule.name}: {fmean(covered):.1%} of {len(covered)} intervals")
    assert 0.92 <= fmean(covered) <= 0.98
