"""Which of two players is better."""

from random import Random

import pytest

from cutcard.league.scoring.scoring import Difference
from helpers import betting, cutcard, cutcard_json, league_file, numbers_league, write


def verdict(draw, margin=0.0):
    difference = Difference()
    while difference.deals < 1000 and difference.verdict(margin) == "unsettled":
        difference.add(*draw())
    return difference.verdict(margin)


EQUALS = {
    "normal": lambda r: (r.gauss(0, 1), r.gauss(0, 3)),
    "wins": lambda r: (won := r.choice([0, 0.5, 1]), 1 - won),
    "rarely apart": lambda r: (x := r.gauss(0, 1), x + (r.random() < 0.02) * r.gauss(0, 5)),
    "rare large wins": lambda r: (
        r.gauss(0, 10) + (99 if r.random() < 0.01 else -1),
        r.gauss(0, 10),
    ),
}


@pytest.mark.parametrize("kind", EQUALS)
def test_equal_players_seldom_get_a_winner(kind):
    random = Random(1)
    wrong = sum(verdict(lambda: EQUALS[kind](random)) != "unsettled" for _ in range(150))
    assert wrong <= 0.05 * 150


def test_a_player_that_stakes_much_is_not_judged_on_its_quiet_deals():
    # Adjusted scores that hide a rare large win are a little too low in all the other deals.
    quiet, staking = Difference(), Difference()
    for deal in range(100):
        quiet.add(-0.1, 0)
        staking.add(-0.1, 0, at_stake=deal % 20)
    assert (quiet.verdict(0), staking.verdict(0)) == ("second", "unsettled")


def test_a_gap_is_found_and_a_margin_ends_it():
    random = Random(2)
    assert verdict(lambda: (random.gauss(0, 1), random.gauss(0.5, 1))) == "second"
    assert verdict(lambda: (random.gauss(0, 1), random.gauss(0, 1)), margin=0.5) == "same"


@pytest.mark.slow
def test_two_seats_meet_and_the_jobs_make_no_difference(tmp_path):
    file = numbers_league(tmp_path, {"old": 4, "new": 7}, rules={"noise": 10})
    command = ["compare", file, "old", "new.py", "--seed", "1"]
    found = cutcard_json(*command, "--jobs", 1, cwd=tmp_path)
    assert found["verdict"] == "second" and found["low"] < -3 < found["high"] < 0
    assert 10 <= found["deals"] < 100 and found == cutcard_json(*command, "--jobs", 3, cwd=tmp_path)
    assert cutcard(*command, cwd=tmp_path).stdout.startswith("new is better than old, by ")


@pytest.mark.slow
def test_a_bare_game_takes_luck_out_and_a_player_is_the_same_as_itself(tmp_path):
    found = cutcard_json("compare", "blackjack", "builtin:basic", "builtin:drone", "--seed", "1")
    assert found["verdict"] == "first" and found["deals"] < 20
    file = league_file(tmp_path, game="highlow")
    twins = ["compare", file, "builtin:swapper", "builtin:swapper", "--seed", "1"]
    found = cutcard_json(*twins, "--max-deals", 12)
    assert (found["verdict"], found["difference"], found["deals"]) == ("unsettled", 0, 12)
    assert cutcard_json(*twins, "--margin", 20)["verdict"] == "same"


def test_a_fault_is_reported_and_not_scored(tmp_path):
    write(tmp_path, {"bad.py": betting("1 / 0")})
    file = league_file(tmp_path, seats=1)
    said = cutcard("compare", file, "builtin:drone", tmp_path / "bad.py", status=1).stdout
    assert said.startswith("No verdict: bad made a fault") and "ZeroDivisionError" in said
