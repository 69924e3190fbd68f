"""Swiss contests and knock-outs, with results that are made up."""

import itertools
from collections import Counter
from random import Random

import networkx
import pytest

from cutcard.league.schedules.contests import Knockout, Swiss
from staging import contest, field_of


def by_seed(id_):
    return -int(id_[1:])


def swiss(stages=None):
    return Swiss().with_keys({"stages": stages})


KNOCKOUT = Knockout().with_keys({})


@pytest.mark.parametrize("seats", [2, 3, 4, 5, 6])
def test_a_knockout_of_any_size(seats):
    for size in range(2, 70):
        field = field_of(size, seats)
        found, tables = contest(KNOCKOUT, field, by_seed)
        assert tables == KNOCKOUT.count(field)
        left = list(field.players)
        for number, stage in enumerate(found.stages):
            assert sorted(id_ for table in stage for id_ in table.ids) == sorted(left)
            byes = [table.ids[0] for table in stage if len(table.ids) == 1]
            assert byes == left[: len(byes)]
            if stage is not found.stages[-1]:
                assert all(len(t.through) == -(-len(t.ids) // 2) for t in stage)
                assert not number or all(len(t.ids) in (1, seats) for t in stage)
            # While the seeds hold, it is always the best who are left.
            going_on = sorted((x for t in stage for x in t.through), key=by_seed, reverse=True)
            assert going_on == left[: len(going_on)]
            left = going_on
        (final,) = found.stages[-1]
        assert list(found.ranks) == list(field.players) and len(final.ids) == field.seats
        assert [found.ranks[id_] for id_ in final.ids] == list(range(1, field.seats + 1))


def test_the_bracket_is_fixed_and_losers_share_a_rank():
    found, _ = contest(KNOCKOUT, field_of(8, 2), lambda id_: 9 if id_ == "p8" else by_seed(id_))
    assert [[" ".join(t.ids) for t in stage] for stage in found.stages] == [
        ["p1 p8", "p2 p7", "p3 p6", "p4 p5"],
        ["p8 p4", "p2 p3"],
        ["p8 p2"],
    ]
    assert found.ranks == {"p8": 1, "p2": 2, "p3": 3, "p4": 3, "p1": 5, "p5": 5, "p6": 5, "p7": 5}


def test_a_tie_is_played_on_and_then_goes_to_the_higher_seed():
    found, tables = contest(KNOCKOUT, field_of(2, 2), lambda id_: 0)
    assert (tables, found.ranks) == (4, {"p1": 1, "p2": 2})
    scores = iter([0, 0, 0, 1])
    found, tables = contest(KNOCKOUT, field_of(2, 2), lambda id_: next(scores))
    assert (tables, found.ranks) == (2, {"p2": 1, "p1": 2})


def test_a_knockout_that_cannot_fill_its_tables_says_so():
    assert "no filler" in KNOCKOUT.objection(field_of(5, 4, fillers=False), 1)
    assert KNOCKOUT.objection(field_of(6, 4, fillers=False), 1) is None


@pytest.mark.parametrize("fillers", [True, False])
@pytest.mark.parametrize("seats", [2, 4, 6])
def test_a_swiss_of_any_size(seats, fillers):
    random = Random(1)
    for size in [*range(2, 15), 27, 64]:
        field, schedule = field_of(size, seats, fillers), swiss(3)
        found, tables = contest(schedule, field, lambda id_: random.randint(0, 3))
        assert tables == schedule.count(field) and set(found.ranks) == set(field.players)
        byes, met = Counter(dict.fromkeys(field.players, 0)), Counter()
        for stage in found.stages:
            assert sorted(id_ for table in stage for id_ in table.ids) == sorted(field.players)
            assert fillers or all(len(table.ids) in (1, field.seats) for table in stage)
            byes.update(table.ids[0] for table in stage if len(table.ids) == 1)
            met.update(x for table in stage for x in itertools.combinations(sorted(table.ids), 2))
        assert max(byes.values()) - min(byes.values()) <= 1
        assert size < seats**2 + seats or max(met.values()) == 1
        points = list(map(found.points.get, found.ranks))
        assert points == sorted(points, reverse=True)


@pytest.mark.parametrize("size", [6, 7, 10, 13, 20, 31])
def test_nobody_meets_twice_while_a_matching_exists(size):
    for seed in range(5):
        field, random = field_of(size, 2), Random(seed)
        found, _ = contest(swiss(size - 1), field, lambda id_, random=random: random.random())
        unmet = networkx.complete_graph([*field.players, *["bye"] * (size % 2)])
        for stage in found.stages:
            pairs = [(*table.ids, "bye")[:2] for table in stage]
            if len(networkx.max_weight_matching(unmet)) == len(pairs):
                assert all(unmet.has_edge(*pair) for pair in pairs)
            unmet.remove_edges_from(pairs)


def test_swiss_points_and_the_opponents_strength():
    found, _ = contest(swiss(2), field_of(5, 2), by_seed)
    assert [[" ".join(t.ids) for t in stage] for stage in found.stages] == [
        ["p1 p3", "p2 p4", "p5"],
        ["p1 p2", "p5 p3", "p4"],
    ]
    assert found.points == {"p1": 1, "p2": 0.5, "p3": 0.5, "p4": 0.5, "p5": 0.5}
    assert found.ranks == {"p1": 1, "p2": 2, "p3": 2, "p4": 4, "p5": 4}


@pytest.mark.slow
@pytest.mark.parametrize("seats", [2, 6])
def test_a_thousand_players_never_meet_twice(seats):
    random = Random(1)
    found, _ = contest(swiss(), field_of(1000, seats), lambda id_: random.random())
    tables = [sorted(table.ids) for stage in found.stages for table in stage]
    met = Counter(pair for table in tables for pair in itertools.combinations(table, 2))
    assert len(found.stages) == 10 and max(met.values()) == 1
