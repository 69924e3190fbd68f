"""Stacked decks that put a player in the rare spots where bugs hide."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from cutcard.core import DECK, Setup, Sparring, Trial
from cutcard.core.trials import every_seat
from cutcard.sdk._cards import RANKS, SUITS


class _Case(NamedTuple):
    name: str
    cards: str  # the seat's face-up card, the dealer's, its other card, the dealer's, then draws


_RARE = [
    _Case("a pair of eights to split", "8C 6D 8D TH 3C 8H 2D 9S"),
    _Case("a pair of aces to split", "AC 5D AD TH KC AH 4D 6S"),
    _Case("a king and a ten, which may be split", "KC 6D TD 9H AC 5H"),
    _Case("insurance, and the dealer has Blackjack", "9C AS 7D KH"),
    _Case("insurance, and the dealer has soft 17", "5C AS 6D 6H 2C"),
    _Case("Blackjack for both", "AC AS KD QH"),
    _Case("Blackjack, and the offer to surrender", "AC TS KD 7H"),
    _Case("16 against a ten", "TC KS 6D 9H 5C"),
    _Case("11 to double", "6C 5S 5D TH AC"),
    _Case("a soft hand that turns hard", "AC 9S 2D 8H AD 3C 9D 2H"),
    _Case("a hand of many cards", "2C TS 2D 7H 2H 2S AC AD AH AS 3C 3D"),
]
_LAST_CHIP = [_Case("one bet left, with a pair and insurance that it cannot afford", "8C AS 8D 9H")]
_HALF_CHIP = [
    _Case("one bet left, and Blackjack", "AC 9S KD 7H"),
    _Case("the odd chips that Blackjack paid", "5C TS 6D TH"),
]

# Hands that reach each total by drawing, from totals that nobody stands on.
_DRAWN_HARD = [
    "222",
    *(f"23{rank}" for rank in "23456789T"),
    *(f"23{rank}T" for rank in "2345"),
    *(f"A2{rank}" for rank in "9T"),  # a soft hand that turns hard
    "23AT",
    "2365",
]
_DRAWN_SOFT = ["AAA", "A2A", "22A", "23A", "24A", "25A", "233A", "234A"]
_SWEEP_ROUNDS = 850  # longer would save starts, but leave a heavy bettor too poor to double
_QUICK_SEATS = 2  # the hands are the player's own, so more rivals would only take time


def trials(setup: Setup) -> Iterator[Trial]:
    least = setup.rules["min_bet"]
    yield from every_seat(setup, Sparring(always={"make_bet": least}))
    yield from _sweep("stacked decks", setup, _RARE, setup.seats)
    for name, cases in [("the last chip", _LAST_CHIP), ("half a chip", _HALF_CHIP)]:
        yield _stacked(name, replace(setup, chips=least), cases)
    yield from _sweep("every hand", setup, _every_hand(), min(setup.seats, _QUICK_SEATS))


def _sweep(name: str, setup: Setup, cases: Sequence[_Case], seats: int) -> Iterator[Trial]:
    """After a fault, play goes on at the league's own table, on which a player may rely."""
    for start in range(0, len(cases), _SWEEP_ROUNDS):
        part = cases[start : start + _SWEEP_ROUNDS]

        def retry(round: int, part: Sequence[_Case] = part) -> Iterator[Trial]:
            # With the round before, since its last events arrive with this one's first question.
            suspects = part[: max(round, 1)][-2:]
            for start in range(0, len(suspects), setup.rounds):
                yield _stacked(name, setup, suspects[start : start + setup.rounds])
            yield from _sweep(name, setup, part[max(round, 1) :], setup.seats)

        never_broke = replace(setup, seats=seats, rules=setup.rules | {"refill": True})
        yield replace(_stacked(name, never_broke, part), retry=retry)


def _stacked(name: str, setup: Setup, cases: Sequence[_Case]) -> Trial:
    """The player has seat 1, and the others stand."""
    decks = [_with_rivals(case.cards, setup.seats - 1) for case in cases]
    rules = setup.rules | {"reshuffle_below": 52, "stacked_decks": decks}
    questions = ("buy_insurance", "do_surrender", "do_split", "do_double", "hit_me")
    rivals = Sparring({"make_bet": setup.rules["min_bet"], **dict.fromkeys(questions, False)})
    table = replace(setup, rounds=len(cases), rules=rules)
    return Trial(name, table, 1, rivals, tuple(case.name for case in cases))


def _with_rivals(cards: str, rivals: int) -> str:
    first, up, second, *rest = cards.split()
    spare = [card for card in reversed(DECK) if card not in cards]
    return " ".join([first, *spare[:rivals], up, second, *spare[rivals : 2 * rivals], *rest])


@cache
def _every_hand() -> list[_Case]:
    """The rarest come first, since a slow player may not get to the end, or a poor one split."""
    pairs = [rank + rank for rank in RANKS]
    others = ["".join(ranks) for ranks in itertools.permutations(RANKS, 2)]
    hands = pairs + _DRAWN_HARD + _DRAWN_SOFT + others
    return [_dealt(hand, up) for hand in hands for up in RANKS]


def _dealt(hand: str, up: str) -> _Case:
    hole = "9" if up != "9" else "8"  # so that the dealer has no Blackjack
    cards: list[str] = []
    for place, rank in enumerate([hand[0], up, hand[1], hole, *hand[2:]]):
        suits = SUITS[place % 4 :] + SUITS
        cards.append(next(rank + suit for suit in suits if rank + suit not in cards))
    return _Case(f"{' '.join(hand)} against the dealer's {up}", " ".join(cards))
