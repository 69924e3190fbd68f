"""What a hand is worth. Cards are their wire text, and money is in half chips."""

from collections.abc import Iterable, Sequence

from cutcard.sdk._cards import CARDS

POINTS = {text: card.points for text, card in CARDS.items()}


class Hand:
    __slots__ = ("cards", "double_offered", "hard", "has_ace", "stake", "total")

    def __init__(self, cards: Iterable[str] = (), stake: int = 0) -> None:
        self.cards: list[str] = []
        self.stake = stake
        self.hard = 0  # with every ace as 1
        self.total = 0
        self.has_ace = False
        self.double_offered = False
        for card in cards:
            self.add(card)

    def add(self, card: str) -> None:
        self.cards.append(card)
        points = POINTS[card]
        self.hard += points
        if points == 1:
            self.has_ace = True
        self.total = self.hard + 10 if self.has_ace and self.hard <= 11 else self.hard

    @property
    def soft(self) -> bool:
        return self.total != self.hard


def is_blackjack(hands: Sequence[Hand]) -> bool:
    """Of all of one seat's hands. Two cards that make 21 after a split are not Blackjack."""
    return len(hands) == 1 and hands[0].total == 21 and len(hands[0].cards) == 2


def dealer_hits(total: int, soft: bool) -> bool:
    return total < 17 or (total == 17 and soft)


def showdown(total: int, dealer_total: int) -> int:
    """1 for a win, 0 for a push and -1 for a loss, where neither side has Blackjack."""
    if total > 21:
        return -1
    if dealer_total > 21:
        return 1
    return (total > dealer_total) - (total < dealer_total)


def in_chips(halves: int) -> float:
    """A whole amount stays an int, so that it has no ".0" on the wire."""
    return halves / 2 if halves & 1 else halves >> 1
