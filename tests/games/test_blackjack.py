"""What the stacked cases leave out: events, expulsions, an empty deck, and the exact odds."""

import math
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutcard.core import DECK, Move, Setup, Table, Tell
from cutcard.games.blackjack import Blackjack, players
from cutcard.games.blackjack.round import POINTS, Hand
from cutcard.sdk import BlackjackPlayer
from cutcard.testing import GameConformance, simulate
from unrefereed import rounds_at

GAME = Blackjack()


class TestConformance(GameConformance):
    game = GAME
    variants = [{}, {"reshuffle_below": 0, "see_own_hole_card": True, "split_aces": "one_card"}]


def saying(*yes, bet=2):
    return lambda ask: bet if ask.name == "make_bet" else ask.name in yes


def events(round):
    return [(s.name, *s.data.values()) for s in round.steps if isinstance(s, Tell)]


def questions(round):
    return [(s.ask.seat, s.ask.name) for s in round.steps if isinstance(s, Move)]


def one_round(deck, *strategies, chips=100, **rules):
    return simulate(
        GAME, strategies, rounds=1, chips=chips, rules={"stacked_decks": [deck], **rules}
    )


def test_events_of_a_split_a_double_and_a_surrender():
    match = one_round(
        "8C 5D AS 8D 6D 6S 3H 2H TC 9C 4H",
        saying("buy_insurance", "do_split", "do_double"),
        saying("do_surrender", bet=3),
    )
    assert events(match.rounds[0]) == [
        ("notify_shuffle",),
        ("notify_new_round", 1),
        ("notify_bet", 2, 1),
        ("notify_bet", 3, 2),
        ("notify_card", "8C", 1, 0),
        ("notify_card", "5D", 2, 0),
        ("notify_card", "AS", 0, 0),
        ("notify_action", "insure", 1),
        ("notify_action", "surrender", 2),
        ("notify_card", "8D", 1, 0),
        ("notify_action", "split", 1),
        ("notify_card", "3H", 1, 0),
        ("notify_card", "2H", 1, 1),
        ("notify_action", "double", 1),
        ("notify_card", "TC", 1, 0),
        ("notify_action", "double", 1),
        ("notify_card", "9C", 1, 1),
        ("notify_card", "6S", 0, 0),
        ("notify_card", "4H", 0, 0),  # the dealer hits soft 17
        ("notify_result", -5, 1),  # a push, a doubled loss, and the insurance
        ("notify_result", -1.5, 2),
    ]


def test_a_dealers_blackjack_turns_every_card_up_and_pays_insurance():
    match = one_round("AC 9D AS KC 9H KS", saying(), saying("buy_insurance", bet=5))
    assert {e[1] for e in events(match.rounds[0]) if e[0] == "notify_card"} == {
        *["AC", "9D", "AS", "KC", "9H", "KS"]
    }
    assert (1, "do_surrender") not in questions(match.rounds[0])
    assert match.scores == {1: 0, 2: 0}


@pytest.mark.parametrize(("rule", "asked"), [("play_on", True), ("one_card", False)])
def test_split_aces(rule, asked):
    match = one_round("AC TD AD 7D KC 5C", saying("do_split"), split_aces=rule)
    assert ((1, "hit_me") in questions(match.rounds[0])) == asked
    assert match.scores[1] == 0  # ace and king after a split win only 1 to 1, and 16 loses


def test_an_expelled_seat_stands_out_its_round_then_leaves():
    def clumsy(ask):
        return 10 if ask.name == "make_bet" else "yes"

    match = simulate(
        GAME, [clumsy, saying()], rounds=3, chips=50, rules={"stacked_decks": ["TC 2D 7H TD 3D TH"]}
    )
    assert (match.faults[1].kind, match.faults[1].round) == ("invalid_move", 1)
    assert ("notify_result", 10, 1) in events(match.rounds[0])  # the stand-in won
    assert match.scores[1] == -50
    assert {seat for round in match.rounds[1:] for seat, _ in questions(round)} == {2}


def test_the_match_ends_when_nobody_can_bet():
    rules = {"min_bet": 2, "stacked_decks": ["5C TD 6C TH"]}
    match = simulate(GAME, [saying()], rounds=9, chips=3, rules=rules)
    assert (len(match.rounds), match.scores[1], match.faults) == (1, -2, {})


def test_an_empty_deck_is_refilled_from_the_discards_and_then_shuffled_in_full():
    match = simulate(GAME, [saying("hit_me")] * 6, rounds=40, rules={"reshuffle_below": 0})
    refills, earlier = 0, set()
    for round, following in zip(match.rounds, match.rounds[1:], strict=False):
        told = events(round)
        shown = [e[1] for e in told if e[0] == "notify_card"]
        assert len(set(shown)) == len(shown)
        if told[0] == ("notify_shuffle",):
            earlier = set()
        if ("notify_shuffle",) in told[1:]:
            refills += 1
            assert earlier | set(shown) == set(DECK)
            assert events(following)[0] == ("notify_shuffle",)
        else:
            assert not earlier & set(shown)
        earlier |= set(shown)
    assert refills > 5


def test_a_second_deck_is_opened_when_there_are_no_discards():
    # Six pairs, all split and hit to 20 and beyond, use up more than one deck.
    ranks = "TTJ987 2 TTJ987 2 99AJAJ 882Q2Q 773Q3Q 665K5K 646K44K 53534AA"
    suits = {rank: iter("CDHS") for rank in ranks}
    deck = " ".join(rank + next(suits[rank]) for rank in ranks.replace(" ", ""))
    match = simulate(
        GAME, [saying("do_split", "hit_me")] * 6, rounds=2, rules={"stacked_decks": [deck]}
    )
    told = events(match.rounds[0])
    shown = [e[1] for e in told if e[0] == "notify_card"]
    assert told.count(("notify_shuffle",)) == 2
    assert len(shown) > 52 and set(shown) == set(DECK)
    assert events(match.rounds[1])[0] == ("notify_shuffle",)


def test_rotations_fall_back_into_step_after_different_play():
    def first_cards(strategy):
        match = simulate(GAME, [strategy] * 3, rounds=6, rules={"reshuffle_below": 52})
        return [events(round)[5] for round in match.rounds]

    assert first_cards(saying()) == first_cards(saying("hit_me"))


def test_view_table_needs_no_handlers():
    tables = []

    class Watcher(BlackjackPlayer):
        def hit_me(self, view):
            tables.append({s: [str(hand) for hand in hands] for s, hands in view.table.items()})
            return False

    one_round(
        "8C 5D 2S 4C 9S 8D 6D 3S 4D TS 3H 2H",
        saying("do_split"),
        saying("do_surrender"),
        Watcher,
        saying(),
    )
    assert tables == [{1: ["8C 3H", "8D 2H"], 2: ["5D"], 4: ["4C"]}]


RULES = st.fixed_dictionaries(
    {
        "min_bet": st.integers(1, 3),
        "max_bet": st.none() | st.integers(3, 9),
        "reshuffle_below": st.integers(0, 52),
        "see_own_hole_card": st.booleans(),
        "split_aces": st.sampled_from(["play_on", "one_card"]),
    }
)


def at_random(seed, seats, chips, rules):
    random = Random(seed)
    strategies = [lambda ask: ask.legal.sample(random)] * seats
    return simulate(GAME, strategies, rounds=12, chips=chips, rules=rules, seed=str(seed))


def due(seat, told):
    """A seat's result, worked out afresh from the public events of a round."""
    bet = next(e[1] for e in told if e[0] == "notify_bet" and e[2] == seat)
    dealer = Hand(e[1] for e in told if e[0] == "notify_card" and e[2] == 0)
    hands, stakes, actions = [[]], [bet, bet], []
    for name, *fields in told:
        if name == "notify_action" and fields[1] == seat:
            actions.append(fields[0])
            hands = [[card] for card in hands[0]] if fields[0] == "split" else hands
        elif name == "notify_card" and fields[1] == seat:
            hands[fields[2]].append(fields[0])
            if actions[-1:] == ["double"]:
                stakes[fields[2]] *= 2
    natural = len(hands) == 1 and sorted(POINTS[card] for card in hands[0]) == [1, 10]
    insurance = bet / 2 * ("insure" in actions)
    if dealer.total == 21 and len(dealer.cards) == 2:
        return 2 * insurance - bet * (not natural)
    if "surrender" in actions or natural:
        return (-bet / 2 if "surrender" in actions else 1.5 * bet) - insurance
    beaten = 0 if dealer.total > 21 else dealer.total
    totals = [Hand(hand).total for hand in hands]
    signs = [-1 if t > 21 or t < beaten else int(t > beaten) for t in totals]
    return sum(sign * stake for sign, stake in zip(signs, stakes, strict=False)) - insurance


@given(st.integers(), st.integers(1, 6), st.integers(3, 60), RULES)
def test_no_chip_appears_from_nowhere(seed, seats, chips, rules):
    balances = dict.fromkeys(range(1, seats + 1), chips)
    match = at_random(seed, seats, chips, rules)
    for round in match.rounds:
        told = events(round)
        for _, change, seat in (e for e in told if e[0] == "notify_result"):
            assert change == due(seat, told)
            balances[seat] += change
            assert balances[seat] >= 0
    assert match.scores == {seat: balance - chips for seat, balance in balances.items()}


@given(st.integers(), st.integers(1, 6), st.permutations(DECK), st.booleans())
def test_no_seat_is_told_a_hidden_card(seed, seats, deck, see_own):
    rules = {"stacked_decks": [" ".join(deck)], "see_own_hole_card": see_own}
    round = at_random(seed, seats, 100, rules).rounds[0]
    hidden = dict(zip([*range(1, seats + 1), 0], deck[seats + 1 :], strict=False))
    surrendered = {e[2] for e in events(round) if e[:2] == ("notify_action", "surrender")}
    last_question = max(i for i, step in enumerate(round.steps) if isinstance(step, Move))
    for index, step in enumerate(round.steps):
        said = repr(step.data if isinstance(step, Tell) else step.ask.view)
        for owner, card in hidden.items():
            if card not in said:
                continue
            if isinstance(step, Move):
                before_turn = step.ask.name in ("buy_insurance", "do_surrender")
                assert step.ask.seat == owner and (see_own or not before_turn)
                continue
            assert owner not in surrendered
            later = [s.ask for s in round.steps[index:] if isinstance(s, Move)]
            assert all(ask.seat >= owner and ask.name != "do_surrender" for ask in later)
            assert owner != 0 or index > last_question


@pytest.mark.slow
@pytest.mark.parametrize(
    ("policy", "split_aces", "gain", "deviation", "rounds"),
    [
        (players.Drone, "play_on", -0.153919, 0.994, 40_000),
        (players.Dealer, "play_on", -0.059131, 0.980, 40_000),
        (players.NeverBust, "play_on", -0.056018, 0.996, 40_000),
        (players.Basic, "one_card", -0.000414, 1.151, 40_000),
        (players.Basic, "play_on", +0.000985, 1.153, 150_000),  # long, for the dealer's chances
    ],
)
def test_the_published_values(policy, split_aces, gain, deviation, rounds):
    squares, busts, blackjacks = 0, 0, 0
    rules = {"reshuffle_below": 52, "see_own_hole_card": True, "split_aces": split_aces}
    refereed = simulate(GAME, [policy], rounds=1000, chips=10**7, rules=rules).rounds
    trial, table = (
        Table(Setup(1, length, 10**7, rules), GAME.Rules(**rules), "test")
        for length in (1000, rounds)
    )
    assert list(rounds_at(trial, policy)) == [
        (
            next(e[1] for e in told if e[0] == "notify_result"),
            [e[1] for e in told if e[0] == "notify_card" and e[2] == 0],
        )
        for told in map(events, refereed)
    ]

    table.wants_luck = True
    for won, cards in rounds_at(table, policy):
        dealer = Hand(cards)
        squares += won**2
        busts += dealer.total > 21
        blackjacks += dealer.total == 21 and len(cards) == 2
    mean = table.scores[1] / rounds
    error = deviation / math.sqrt(rounds)
    assert abs(mean - gain) < 4 * error
    assert math.sqrt(squares / rounds - mean**2) == pytest.approx(deviation, abs=3 * error)
    # Without its luck, the mean is held as closely as that of half a million rounds could be.
    assert abs(mean - table._luck[1] / rounds - gain) < 4 * deviation / math.sqrt(500_000)
    for times, chance in [(busts, 0.287485), (blackjacks, 32 / 663)]:
        assert abs(times / rounds - chance) < 4 * math.sqrt(chance * (1 - chance) / rounds)
