from random import Random
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutcard.core import DECK, Move, Tell
from cutcard.games.highlow import HighLow, players
from cutcard.sdk import Card
from cutcard.testing import GameConformance, simulate

GAME = HighLow()


class TestConformance(GameConformance):
    game = GAME
    variants = [{}, {"min_bid": 1, "max_bid": 2, "quit_cost": 7}]


def at_random(seed, **settings):
    random = Random(seed)
    return simulate(GAME, [lambda ask: ask.legal.sample(random)] * 4, seed=str(seed), **settings)


def test_card_numbers():
    five = Card("5D")
    assert (five.card_value, five.card_number, five.suit_number, five.points) == (13, 5, 2, 5)
    assert [Card(text).card_value for text in ("2C", "KS", "AC", "AS")] == [0, 47, 48, 51]
    assert (str(five), Card("AS").card_number, Card("QH").points) == ("5D", 1, 10)


@pytest.mark.parametrize(
    ("bids", "changes"),
    [
        ([3, 5, 6, 4], [4, -5, -6, 7]),  # the low card's 33/7 is rounded down
        ([None, 5, None, None], [-2, 6, -2, -2]),
        ([None, 3, 10, None], [-2, 0, 4, -2]),
        ([None] * 4, [0, 0, 0, 0]),
    ],
)
def test_payout(bids, changes):
    values = {1: 0, 2: 10, 3: 20, 4: 30}
    assert GAME.payout(values, dict(enumerate(bids, 1)), GAME.Rules()) == dict(
        enumerate(changes, 1)
    )


@given(st.integers(), st.integers(1, 25), st.integers(1, 5), st.integers(0, 9), st.integers(0, 12))
def test_it_is_zero_sum_in_every_round(seed, rounds, min_bid, spread, quit_cost):
    rules = {"min_bid": min_bid, "max_bid": min_bid + spread, "quit_cost": quit_cost}
    match = at_random(seed, rounds=rounds, rules=rules)
    told = dict.fromkeys(range(1, 5), 0)
    for round in match.rounds:
        for step in round.steps:
            if isinstance(step, Tell) and step.name == "notify_result":
                told[step.data["seat"]] += step.data["change"]
        assert round.scores == told and sum(told.values()) == 0
    assert match.scores == told and len(match.rounds) == rounds


@given(st.integers(), st.permutations(DECK))
def test_no_seat_is_told_a_hidden_card(seed, deck):
    match = at_random(seed, rounds=10, rules={"stacked_decks": [" ".join(deck)]})
    for index, round in enumerate(match.rounds):
        *dealt, face_up = deck[5 * index : 5 * index + 5]
        holds = {(index + n) % 4 + 1: card for n, card in enumerate(dealt)}
        public, bids = {face_up}, {}
        for step in round.steps:
            if isinstance(step, Move):
                assert step.ask.view == {}
                seat = step.ask.seat
                if step.ask.name == "make_bid":
                    bids[seat] = step.answer
                elif step.answer:
                    holds[seat], face_up = face_up, holds[seat]
                    public.add(face_up)
                if len(bids) == 4:
                    public |= {holds[s] for s in bids if bids[s] is not None}
            elif "card" in step.data:
                for seat in filter(step.reaches, holds):
                    assert step.data["card"] in public | {holds[seat]}


@pytest.mark.parametrize(("rules", "cost"), [({}, 10), ({"quit_cost": 12}, 12)])
def test_an_expelled_seat_forfeits_each_round_left_while_a_stand_in_plays(rules, cost):
    answers = iter([False, 3] * 3 + [False, 11])
    match = simulate(GAME, [lambda _: next(answers), *[players.Drone] * 3], rules=rules)
    drones = simulate(GAME, [players.Drone] * 4, rules=rules)
    assert match.faults[1].round == 4
    assert match.scores[1] == drones.rounds[2].scores[1] - 7 * cost
    assert [match.scores[s] for s in (2, 3, 4)] == [drones.scores[s] for s in (2, 3, 4)]


@pytest.mark.slow
def test_skill_is_rewarded():
    def mean(strategy):
        seats = [strategy, *[players.Drone] * 3]
        return fmean(simulate(GAME, seats, seed=str(seed)).scores[1] for seed in range(300))

    assert mean(lambda ask: 10 if ask.name == "make_bid" else False) == pytest.approx(-27, abs=4)
    assert mean(lambda ask: None if ask.name == "make_bid" else False) == -20
    assert mean(players.Swapper) == pytest.approx(7, abs=2)
    assert mean(players.Counter) == pytest.approx(13, abs=3)
