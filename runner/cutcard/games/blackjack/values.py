"""What a Blackjack position is worth under the best play, and so what each decision cost.

Cards are their points, with an ace as 1. Draws are taken to come with fixed chances, as from
an endless deck, which makes every value a short recursion. The error is about 0.01 of a bet.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from operator import mul

from cutcard.core import Mistake

from .round import POINTS, Box, Hand, Rules, dealer_hits, showdown

CARD_POINTS = range(1, 11)
BUST = 22
SURRENDER = -0.5
# Below this, the values' own error or a card counter's knowledge could reverse the verdict.
_WORTH_SAYING = 0.03

_NAMES = {1: "an ace", 8: "an 8", 10: "a ten"}
_VERBS = {"standing": "stood on", "hitting": "hit", "doubling": "doubled on"}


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


def _against(up: int) -> str:
    return f"against {_NAMES.get(up, f'a {up}')}"


def _hand(hard: int, has_ace: bool) -> str:
    total = total_of(hard, has_ace)
    return f"{'hard' if total == hard else 'soft'} {total}"


def _judge(what: str, chosen: float, options: dict[str, float]) -> Mistake | None:
    better = max(options, key=options.__getitem__)
    cost = options[better] - chosen
    return Mistake(what, better, cost) if cost >= _WORTH_SAYING else None


def mistakes_of(box: Box, up: int, rules: Rules) -> Iterator[Mistake | None]:
    """For a round in which the dealer had no Blackjack."""
    play_on = rules.split_aces == "play_on"
    first, second = sorted(box.dealt)
    if rules.see_own_hole_card:
        yield _surrender(first, second, up, box.surrendered, play_on)
    elif box.surrendered:
        yield _blind_surrender(box.dealt[0], up, play_on)
    if box.split_offered:
        yield _split(first, up, len(box.hands) == 2, play_on)
    if not box.surrendered and (len(box.hands) == 1 or first != 1 or play_on):
        for hand in box.hands:
            yield from _draws(box, hand, up)


def _draws(box: Box, hand: Hand, up: int) -> Iterator[Mistake | None]:
    first, second, *drawn = map(POINTS.__getitem__, hand.cards)
    hard, has_ace = first + second, 1 in (first, second)
    seen: tuple[int, ...] = (first, second)
    may_double = hand.double_offered
    for card in drawn:
        action = "doubling" if box.doubled(hand) else "hitting"
        yield _draw(hard, has_ace, seen, up, action, may_double)
        hard, has_ace, seen, may_double = hard + card, has_ace or card == 1, (), False
    if hand.total < 21 and not box.doubled(hand):
        yield _draw(hard, has_ace, seen, up, "standing", may_double)


@cache
def _draw(
    hard: int, has_ace: bool, seen: tuple[int, ...], up: int, action: str, may_double: bool
) -> Mistake | None:
    worth = values(up, tuple(sorted(seen)))
    total = total_of(hard, has_ace)
    options = {"standing": worth.stand(total), "hitting": worth.hit(hard, has_ace)}
    if may_double:
        options["doubling"] = worth.double(hard, has_ace)
    what = f"{_VERBS[action]} {_hand(hard, has_ace)} {_against(up)}"
    return _judge(what, options[action], options)


@cache
def _split(card: int, up: int, did: bool, play_on: bool) -> Mistake | None:
    worth = values(up, (card, card))
    split, whole = worth.split(card, play_on), worth.unsplit(card, card)
    pair = {1: "aces", 10: "tens"}.get(card, f"{card}s")
    what = f"{'split' if did else 'did not split'} {pair} {_against(up)}"
    return _judge(what, split if did else whole, {"splitting": split, "not splitting": whole})


@cache
def _surrender(first: int, second: int, up: int, did: bool, play_on: bool) -> Mistake | None:
    playing = values(up, (first, second)).dealt(first, second, play_on)
    hand = _hand(first + second, first == 1)
    what = f"{'surrendered' if did else 'played on with'} {hand} {_against(up)}"
    options = {"surrendering": SURRENDER, "playing on": playing}
    return _judge(what, SURRENDER if did else playing, options)


@cache
def _blind_surrender(card: int, up: int, play_on: bool) -> Mistake | None:
    worth = values(up, (card,))
    playing = worth.mean(lambda second: worth.dealt(card, second, play_on))
    return _judge(f"surrendered on one card {_against(up)}", SURRENDER, {"playing on": playing})


def insurance_mistake(bought: bool, unseen: Sequence[str]) -> Mistake | None:
    """`unseen` are the cards that the seat has not been shown since the shuffle."""
    tens = sum(POINTS[card] == 10 for card in unseen) / len(unseen)
    gain = (3 * tens - 1) / 2
    options = {"buying it": gain, "refusing it": 0}
    if bought:
        return _judge("bought insurance with few tens left", gain, options)
    return _judge("refused insurance with many tens left", 0, options)
