"""Wins, ratings, and marks for beating an opponent."""

import itertools
import math
from random import Random
from statistics import mean

import choix
import pytest

from courses import grade
from cutcard import ConfigError, load_league
from cutcard.core.faults import FaultKind, PlayerError, Reason
from cutcard.league.plan import count_matches
from cutcard.league.scoring.built_in import Rating, Wins
from cutcard.publish.standings import render
from cutcard.store.store import SeatRow
from helpers import by_id, league_file, numbers_league, picker, run


def match(sample, **scores):
    """A score in a list is the move at which that seat was expelled, after which it has 99."""
    rows = []
    for seat, (player, score) in enumerate(scores.items(), 1):
        fault = None
        if isinstance(score, list):
            fault, score = PlayerError(FaultKind.EXIT, next(iter(Reason))).at(1, score[0]), 99
        rows.append(SeatRow("", sample, 0, seat, player, None, score, None, fault, None, None, ""))
    return rows


def estimates(scoring, matches, players):
    ledger = scoring.ledger()
    for each in matches:
        ledger.add(each)
    return ledger.estimates(players, players)


@pytest.mark.parametrize(
    ("scores", "shares"),
    [
        ({"a": 5, "b": 1, "c": 1}, [1, 0.25, 0.25]),
        ({"a": -5, "b": [7], "c": [3]}, [1, 0.5, 0]),
        ({"a": [-1], "b": [-1]}, [0.5, 0.5]),
        ({"a": 0.1 + 0.2, "b": 0.3}, [0.5, 0.5]),
    ],
)
def test_the_share_of_rivals_beaten(scores, shares):
    assert Wins().values(match(0, **scores)) == shares


def games(random, strengths, deals):
    tables = list(itertools.combinations(strengths, 2)) * deals
    for sample, (a, b) in enumerate(tables):
        won = random.random() < 1 / (1 + math.exp(strengths[b] - strengths[a]))
        yield match(sample, **{a: won, b: not won})


def test_ratings_agree_with_choix():
    random, names = Random(1), list("abcdefg")
    matches = [
        match(n, **{p: random.randint(0, 2 + names.index(p)) for p in random.sample(names, 3)})
        for n in range(60)
    ]
    matches += [match(n, champion=9, a=1) for n in range(60, 64)]
    names.append("champion")
    # choix has no draws, so everything counts twice, and a draw is one win each.
    data = [pair for n in range(8) for pair in [(n, 8), (8, n)]]
    for rows in matches:
        for one, other in itertools.permutations(rows, 2):
            halves = (one.score > other.score) + (one.score >= other.score)
            data += [(names.index(one.player), names.index(other.player))] * halves
    theirs = choix.ilsr_pairwise(9, data, max_iter=10_000, tol=1e-12)[:8] * 400 / math.log(10)
    ours = estimates(Rating(), matches, names)
    assert [ours[n].mean for n in names] == pytest.approx(theirs - theirs.mean(), abs=1e-4)
    assert 100 < ours["champion"].margin < 2000


@pytest.mark.parametrize("strengths", [[0, 1], [-1, -0.3, 0, 0.4, 1.5]])
def test_rating_intervals_cover_the_truth(strengths):
    random, truth = Random(2), {f"p{n}": x - mean(strengths) for n, x in enumerate(strengths)}
    covered = [
        abs(found.mean - truth[id_] * 400 / math.log(10)) <= found.margin
        for _ in range(200)
        for id_, found in estimates(Rating(), games(random, truth, 60 // len(truth)), truth).items()
    ]
    print(f"{len(truth)} players: {mean(covered):.1%} of {len(covered)}")
    assert 0.93 < mean(covered) < 0.99


@pytest.mark.parametrize("chance", [0.5, 0.8, 0.95])
def test_win_intervals_cover_the_truth(chance):
    random, truth = Random(3), {"a": math.log(chance / (1 - chance)), "b": 0}
    found = [estimates(Wins(), games(random, truth, 20), truth)["a"] for _ in range(1000)]
    covered = mean(abs(each.mean - chance) <= each.margin for each in found)
    print(f"chance {chance}: {covered:.1%}")
    assert covered > 0.93


def test_a_league_of_wins_and_then_of_ratings(tmp_path):
    picks = {"high": 9, "low": 1, "same": 1, "crash": "1 / 0"}
    standings, _ = run(numbers_league(tmp_path, picks, scoring="wins", deals=2))
    rows = by_id(standings)
    assert {id_: (r.rank, r.wins, r.draws, r.losses) for id_, r in rows.items()} == {
        "high": (1, 12, 0, 0),
        "low": (2, 4, 4, 4),
        "same": (2, 4, 4, 4),
        "crash": (4, 0, 0, 12),
    }
    assert 0.3 < rows["high"].low < 0.8 and rows["high"].high == rows["high"].score == 1
    assert "low 0-0-4 0-4-0 4-0-0" in " ".join(render(standings, "table").split())

    rated, played = run(numbers_league(tmp_path, picks, scoring="rating", deals=2))
    scores = [row.score for row in rated.standings]
    assert played == 0 and scores[0] == pytest.approx(-scores[3]) and 300 < scores[0] < 900
    assert scores[1:3] == [0, 0] and rated.standings[0].low < scores[0] - 100


@pytest.mark.parametrize("scoring", ["wins", "rating"])
def test_groups_that_never_met_are_ranked_apart(tmp_path, scoring):
    picks = {"a": 1, "b": 2, "c": 3, "d": 4}
    file = numbers_league(tmp_path, picks, scoring=scoring, schedule="balanced", tables_each=1)
    standings, _ = run(file)
    assert [(r.group, r.rank) for r in standings.standings] == [(1, 1), (1, 2), (2, 1), (2, 2)]
    assert "no chain of matches links these 2 groups" in standings.warnings[-1]


def test_wins_at_a_table_of_one_seat_are_refused(tmp_path):
    players = ["builtin:basic", "builtin:drone"]
    with pytest.raises(ConfigError, match="nobody to beat"):
        load_league(league_file(tmp_path, contestants=players, scoring="wins", seats=1))


def gauntlet(folder, criteria, **settings):
    return numbers_league(
        folder,
        {"weak": 1, "level": 5, "strong": 9},
        {"staff/five.py": picker("return 5")},
        **{"schedule": "gauntlet", "opponents": ["builtin:zero", "staff/five.py"], "deals": 2}
        | settings,
        grading={"criteria": criteria},
    )


def test_each_opponent_has_a_turn_and_a_criterion_of_its_own(tmp_path):
    zero = {"name": "Zero", "points": 10, "test": "win_rate", "against": "builtin:zero"}
    five = zero | {"name": "Five", "against": "staff/five.py", "zero_at": "40%", "full_at": "80%"}
    file = gauntlet(tmp_path, [zero, five], scoring="rating")
    marks = {id_: [c.points for c in g.criteria] for id_, g in grade(file)[1].items()}
    assert marks == {"weak": [10, 0], "level": [10, 2.5], "strong": [10, 10]}
    assert count_matches(load_league(file)) == run(file)[0].matches == 3 * 2 * 2 * 2


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"test": "win_rate", "against": "weak.py"}, "weak is not one of the `opponents`"),
        ({"test": "win_rate"}, "against: must name one player"),
        ({"test": "win_rate", "against": "builtin:zero", "full_at": 0.7}, "must be a percentage"),
        ({"test": "win_rate", "against": "builtin:zero", "zero_at": "100%"}, "above zero_at"),
        ({"test": "score", "zero_at": 0, "full_at": 100}, "depends on who entered"),
    ],
)
def test_criteria_that_could_not_be_fair_are_refused(tmp_path, keys, said):
    with pytest.raises(ConfigError, match=said):
        load_league(gauntlet(tmp_path, [{"points": 1} | keys], scoring="rating"))
