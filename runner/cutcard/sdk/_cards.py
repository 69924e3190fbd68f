"""Cards and Blackjack hands, as a player sees them."""

from dataclasses import dataclass, field

RANKS = "A23456789TJQK"
SUITS = "CDHS"


@dataclass(frozen=True, order=True, init=False, repr=False)
class Card:
    """A playing card, such as ``Card("5D")``. Cards compare by ``card_value``."""

    card_value: int  # HighLow's order: 0 for the two of clubs, 51 for the ace of spades
    card_number: int = field(compare=False)  # ace 1 to king 13
    suit_number: int = field(compare=False)  # clubs 1, diamonds 2, hearts 3, spades 4
    points: int = field(compare=False)  # in Blackjack, with an ace as 1

    def __init__(self, text: str) -> None:
        if len(text) != 2 or text[0] not in RANKS or text[1] not in SUITS:
            advice = f"write a rank from {RANKS}, then a suit from {SUITS}"
            raise ValueError(f"{text!r} is not a card: {advice}")
        number, suit = RANKS.index(text[0]) + 1, SUITS.index(text[1]) + 1
        value, points = (number - 2) % 13 * 4 + suit - 1, min(number, 10)
        vars(self).update(card_value=value, card_number=number, suit_number=suit, points=points)

    def __str__(self) -> str:
        return RANKS[self.card_number - 1] + SUITS[self.suit_number - 1]

    def __repr__(self) -> str:
        return f"Card({str(self)!r})"


CARDS = {rank + suit: Card(rank + suit) for rank in RANKS for suit in SUITS}
DECK = tuple(CARDS)  # as the text that goes on the wire


class Hand(tuple[Card, ...]):
    """The cards of one Blackjack hand, in the order dealt."""

    __slots__ = ()

    @property
    def total(self) -> int:
        """The hand's value, with one ace as 11 if that does not bust it."""
        points = [card.points for card in self]
        hard = sum(points)
        return hard + 10 if hard <= 11 and 1 in points else hard

    @property
    def soft(self) -> bool:
        """Whether ``total`` counts an ace as 11."""
        return self.total != sum([card.points for card in self])

    def __str__(self) -> str:
        return " ".join(map(str, self))
