"""Luck must average to exactly nothing, and coaching must be right."""

import itertools
from collections import Counter
from math import fsum
from random import Random
from statistics import fmean, stdev, variance

import pytest

from cutcard import ConfigError, load_league
from cutcard.core import DECK, Table
from cutcard.games.blackjack import Blackjack, players
from cutcard.games.blackjack.round import POINTS
from cutcard.games.blackjack.values import values
from cutcard.games.highlow import HighLow
from cutcard.games.highlow import players as highlow_players
from cutcard.testing import simulate
from helpers import ROOT, by_id, league_file, run

GAME = Blackjack()


def fussy(ask):
    """Takes every kind of action, as a function of what it can see."""
    if ask.name == "make_bet":
        return 1 + ask.seat
    points = [POINTS[card] for card in ask.view["hand"]]
    return {
        "buy_insurance": points[0] != 5,
        "do_surrender": sum(points) in (5, 15) and POINTS[ask.view["dealer"]] == 10,
        "do_split": True,
        "do_double": sum(points) in (6, 11),
        "hit_me": sum(points) < 14,
    }[ask.name]


@pytest.mark.parametrize(
    ("cards", "seats", "rules"),
    [
        ("AC AD AH 5C 5D 8C TC TD TH TS", 1, {}),
        ("AC AD AH 5C 5D 8C TC TD TH", 1, {"see_own_hole_card": True, "split_aces": "one_card"}),
        ("AC AD 5C 5D 5H TC TD TH", 2, {}),  # which often runs out in mid-round
        ("AC 5C TC TD", 2, {}),  # which runs out in the deal
    ],
)
def test_luck_is_exactly_zero_over_every_order_of_a_small_deck(monkeypatch, cards, seats, rules):
    def expectation(order, rest):
        """Plays with the deck starting as `order`, and branches if the round looks further."""
        monkeypatch.setattr(
            Table, "shuffled", lambda _, items, *key: list(DECK) if key else order + rest
        )
        match = simulate(GAME, [fussy] * seats, rounds=1, rules=rules | {"reshuffle_below": 0})
        steps = match.rounds[0].steps
        drawn = sum(
            getattr(s, "name", "") == "notify_card"
            or "surrender" in getattr(s, "data", {}).values()
            for s in steps
        )
        if drawn <= len(order) or not rest:
            return match.luck[seats], abs(match.luck[seats])
        branches = []
        for points, times in Counter(map(POINTS.get, rest)).items():
            card = next(each for each in rest if POINTS[each] == points)
            results = expectation([*order, card], [each for each in rest if each != card])
            branches.append([result * times / len(rest) for result in results])
        return [fsum(column) for column in zip(*branches, strict=True)]

    monkeypatch.setattr("cutcard.games.blackjack.round.DECK", cards.split())
    mean, size = expectation([], cards.split())
    assert abs(mean) < 1e-12 and size > 0.1


def test_highlows_luck_is_exactly_zero_over_the_ways_to_deal_five_cards(monkeypatch):
    seats = [
        highlow_players.Swapper,
        highlow_players.Drone,
        lambda ask: ask.name == "make_bid" and 9,
        highlow_players.Counter,
    ]
    luck = []
    for last in itertools.permutations(["2C", "7D", "9H", "QS", "AC"]):
        earlier = Random(1).sample([card for card in DECK if card not in last], 25)
        monkeypatch.setattr(Table, "shuffled", lambda *_, order=earlier + list(last): order)
        luck.append([simulate(HighLow(), seats, rounds=rounds).luck for rounds in (5, 6)])
    for seat in range(1, 5):
        sixth = [after[seat] - before[seat] for before, after in luck]
        assert abs(fmean(sixth)) < 1e-9 < stdev(sixth)


@pytest.mark.parametrize(("policy", "cut"), [(players.Basic, 300), (players.Dealer, 40)])
def test_it_removes_most_of_the_variance(policy, cut):
    rules = {"reshuffle_below": 52, "see_own_hole_card": True}
    matches = [simulate(GAME, [policy], rounds=5, rules=rules, seed=str(n)) for n in range(400)]
    assert variance(m.scores[1] for m in matches) > cut * variance(
        m.scores[1] - m.luck[1] for m in matches
    )


@pytest.mark.slow
def test_a_counters_edge_survives():
    def score(policy):
        match = simulate(GAME, [policy], rounds=6000, chips=10**5, watch=lambda _: None)
        return (match.scores[1] - match.luck[1]) / 6000

    assert score(players.Counter) > 0.02 > 0.005 > score(players.Basic)


def test_stacked_cards_are_no_luck():
    assert simulate(
        GAME, [players.Basic], rounds=1, rules={"stacked_decks": ["AS 5D KS"]}
    ).luck == {1: 0}


def test_crashing_never_banks_luck():
    def quitter():
        bets = itertools.count()
        return lambda ask: ask.name == "make_bet" and (10 if next(bets) < 5 else 0)

    signs = set()
    for seed in map(str, range(20)):
        so_far = simulate(GAME, [quitter()], rounds=5, seed=seed).luck[1]
        crashed = simulate(GAME, [quitter()], rounds=9, seed=seed)
        assert (crashed.scores[1], crashed.luck[1]) == (-1000, max(so_far, 0))
        signs.add(so_far > 0)
    assert signs == {True, False}


@pytest.mark.parametrize("game", ["blackjack", "highlow"])
@pytest.mark.slow
def test_old_results_are_rescored_without_playing(tmp_path, game):
    settings = {
        "game": game,
        "contestants": ["builtin:counter", "builtin:random"],
        "deals": 2,
        "rounds": 20,
    }
    raw = run(league_file(tmp_path, **settings))[0]
    file = league_file(tmp_path, **settings, scoring="luck_adjusted")
    rescored, count = run(file)
    assert count == 0 and rescored == run(file, out=tmp_path / "afresh")[0]
    assert (
        by_id(rescored)["counter"].raw
        == by_id(raw)["counter"].score
        != by_id(rescored)["counter"].score
    )


def test_a_game_without_luck_refuses_that_scoring(tmp_path):
    plugins = [str(ROOT / "configs/dilemma/plugin.py")]
    file = league_file(
        tmp_path,
        game="dilemma",
        plugins=plugins,
        scoring="luck_adjusted",
        contestants=["builtin:defector", "builtin:tit_for_tat"],
    )
    with pytest.raises(ConfigError, match="does not measure luck"):
        load_league(file)


def test_the_values_are_near_the_exact_ones():
    chances = {points: (16 if points == 10 else 4) / 52 for points in range(1, 11)}
    busts = fsum(chances[up] * values(up).dealer_ends(up, up == 1)[-1] for up in chances)
    assert busts == pytest.approx(0.287485, abs=0.005)
    assert values(10).hit(16, False) == pytest.approx(
        -0.53, abs=0.005
    )  # as docs/explanation/luck.md has it


def mistakes(deck, *yes, **rules):
    strategy = [lambda ask: 1 if ask.name == "make_bet" else ask.name in yes]
    found = simulate(
        GAME, strategy, rounds=2, rules={"stacked_decks": [deck] * 2, "reshuffle_below": 52} | rules
    ).mistakes[1]
    return [mistake.sentence("of a bet") for mistake in found]


def test_a_mistake_is_judged_only_on_what_the_player_could_see():
    soft_17 = ["stood on soft 17 against a 6, 2 times; doubling gains 0.28 of a bet each time"]
    assert mistakes("AC 6D 6H TS KC") == mistakes("AC 6D 6H 5S 4C") == soft_17
    assert mistakes("TC 6D TH 5S KC") == []  # it lost to 21, but stood rightly
    assert mistakes("TC AD TH KS", "buy_insurance")[0].startswith(
        "bought insurance"
    )  # though it paid
    assert mistakes("8C 6D 8H TS")[0].startswith("did not split 8s against a 6")
    assert mistakes("TC 6D TH TS", "do_split")[0].startswith("split tens against a 6")
    assert mistakes("TC 5D 6H TS", "do_surrender")[0].startswith(
        "surrendered on one card against a 5"
    )
    assert mistakes("TC TD 6H TS", "do_surrender", see_own_hole_card=True) == []


@pytest.mark.parametrize("split_aces", ["play_on", "one_card"])
def test_the_coach_agrees_with_the_basic_chart(split_aces):
    rules = {"reshuffle_below": 52, "see_own_hole_card": True, "split_aces": split_aces}
    found = simulate(
        GAME, [players.Basic], rounds=8000, chips=10**5, rules=rules, watch=lambda _: None
    ).mistakes[1]
    assert sum(mistake.cost for mistake in found) / 8000 < 0.0002
