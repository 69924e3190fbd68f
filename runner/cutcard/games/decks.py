"""Decks that are stacked, for a test or a lesson."""

from collections.abc import Iterator, Sequence
from functools import cache

from cutcard.core.text import worded
from cutcard.sdk._cards import CARDS

_RANKS = {"A": "ace", "T": "10", "J": "jack", "Q": "queen", "K": "king"}
_SUITS = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}


def stack(deck: list[str], top: str) -> list[str]:
    """`deck` with the cards of `top`, such as "AS KD", moved to its front."""
    first = top.upper().split()
    return first + [card for card in deck if card not in first]


def stacking_problems(tops: Sequence[str]) -> Iterator[tuple[str, str]]:
    for number, top in enumerate(tops, 1):
        cards = top.upper().split()
        for card in dict.fromkeys(cards):
            if card not in CARDS:
                yield "stacked_decks", worded("not_a_card", card=card, deck=number)
            elif cards.count(card) > 1:
                yield "stacked_decks", f"{card} is in deck {number} more than once"


@cache
def card_name(card: str) -> str:
    return f"the {_RANKS.get(card[0], card[0])} of {_SUITS[card[1]]}"
