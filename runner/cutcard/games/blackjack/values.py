"""What a Blackjack position is worth under the best play, in bets.

Cards are their points, with an ace as 1. Draws are taken to come with fixed chances, as from
an endless deck, which makes every value a short recursion. The error is about 0.01 of a bet.
"""

from collections.abc import Callable, Iterable
from functools import cache
from operator import mul

from .hands import dealer_hits, showdown

CARD_POINTS = range(1, 11)
BUST = 22
SURRENDER = -0.5


def total_of(hard: int, has_ace: bool) -> int:
    return hard + 10 if has_ace and hard <= 11 else min(hard, BUST)


def blackjack_card(up: int) -> int | None:
    """The hole card that would give the dealer Blackjack."""
    return {1: 10, 10: 1}.get(up)


def deck_without(cards: Iterable[int]) -> tuple[float, ...]:
    counts = [4] * 9 + [16]
    for card in cards:
        counts[card - 1] -= 1
    return tuple(count / sum(counts) for count in counts)


class Values:
    """For one face-up card of the dealer's, once the dealer is known not to have Blackjack."""

    def __init__(self, up: int, chances: tuple[float, ...]) -> None:
        self._chances = chances
        self.dealer_ends = cache(self._dealer_ends)
        self.stand = cache(self._stand)
        self.hit = cache(self._hit)
        self.hit_or_stand = cache(self._hit_or_stand)
        holes = [0 if c == blackjack_card(up) else chances[c - 1] for c in CARD_POINTS]
        ends = [self.dealer_ends(up + c, 1 in (up, c)) for c in CARD_POINTS]
        self._ends = [sum(map(mul, holes, end)) / sum(holes) for end in zip(*ends, strict=True)]

    def mean(self, value: Callable[[int], float]) -> float:
        return float(sum(map(mul, self._chances, map(value, CARD_POINTS))))

    def _dealer_ends(self, hard: int, has_ace: bool) -> list[float]:
        """The chances that the dealer ends on 17 to 21, and busts."""
        total = total_of(hard, has_ace)
        if not dealer_hits(total, soft=total != hard and total < BUST):
            return [float(total == end) for end in range(17, BUST + 1)]
        ends = [self.dealer_ends(min(hard + c, BUST), has_ace or c == 1) for c in CARD_POINTS]
        return [sum(map(mul, self._chances, end)) for end in zip(*ends, strict=True)]

    def _stand(self, total: int) -> float:
        return against(total, self._ends)

    def _hit(self, hard: int, has_ace: bool) -> float:
        return self.mean(lambda card: self.hit_or_stand(hard + card, has_ace or card == 1))

    def _hit_or_stand(self, hard: int, has_ace: bool) -> float:
        total = total_of(hard, has_ace)
        return self.stand(total) if total >= 21 else max(self.stand(total), self.hit(hard, has_ace))

    def double(self, hard: int, has_ace: bool) -> float:
        return 2 * self.mean(lambda card: self.stand(total_of(hard + card, has_ace or card == 1)))

    def unsplit(self, first: int, second: int) -> float:
        hand = (first + second, 1 in (first, second))
        plain = self.hit_or_stand(*hand)
        return plain if total_of(*hand) == 21 else max(plain, self.double(*hand))

    def after_split(self, first: int, second: int, aces_play_on: bool) -> float:
        if first == 1 and not aces_play_on:
            return self.stand(total_of(1 + second, True))
        return self.unsplit(first, second)

    def split(self, card: int, aces_play_on: bool) -> float:
        return 2 * self.mean(lambda second: self.after_split(card, second, aces_play_on))

    def dealt(self, first: int, second: int, aces_play_on: bool) -> float:
        """Two cards as dealt, if they are not surrendered."""
        if {first, second} == {1, 10}:
            return 1.5
        value = self.unsplit(first, second)
        return max(value, self.split(first, aces_play_on)) if first == second else value


def against(total: int, dealer_ends: list[float]) -> float:
    return sum(chance * showdown(total, end) for end, chance in enumerate(dealer_ends, 17))


@cache
def values(up: int, seen: tuple[int, ...] = ()) -> Values:
    """With the chances of one deck that lacks the dealer's card and those `seen`."""
    return Values(up, deck_without((up, *seen)))
