"""What a Blackjack position is worth under the best play, and so a round's mistakes and luck.

Cards are their points, with an ace as 1. Draws are taken to come with fixed chances, as from
an endless deck, which makes every value a short recursion. The error is about 0.01 of a bet.
"""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from operator import mul

from cutcard.core import Mistake

from .round import POINTS, Box, Hand, Rules, dealer_hits, is_blackjack, showdown

CARD_POINTS = range(1, 11)
BUST = 22
SURRENDER = -0.5
BLACKJACK_CARD = {1: 10, 10: 1}  # by face-up card, the hole card that gives the dealer Blackjack
Outcomes = tuple[float, ...]  # a position's value after each card, ace to ten
# Below this, the values' own error or a card counter's knowledge could reverse the verdict.
_WORTH_SAYING = 0.03

_NAMES = {1: "an ace", 8: "an 8", 10: "a ten"}
_VERBS = {"standing": "stood on", "hitting": "hit", "doubling": "doubled on"}


def total_of(hard: int, has_ace: bool) -> int:
    return hard + 10 if has_ace and hard <= 11 else min(hard, BUST)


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
        self.stand = cache(lambda total: against(total, self._ends))
        self.hit = cache(self._hit)
        self.hit_or_stand = cache(self._hit_or_stand)
        holes = [0 if c == BLACKJACK_CARD.get(up) else chances[c - 1] for c in CARD_POINTS]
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
    what = "bought insurance with few" if bought else "refused insurance with many"
    return _judge(f"{what} tens left", gain if bought else 0, {"buying it": gain, "refusing it": 0})


def _each(value: Callable[[int], float]) -> Outcomes:
    return tuple(map(value, CARD_POINTS))


def _mean(outcomes: Outcomes, *seen: int) -> float:
    return float(sum(map(mul, deck_without(seen), outcomes)))


@cache
class _Tables:
    """Outcomes for each kind of draw, worked out when first needed."""

    def __init__(self, see_hole: bool, aces_play_on: bool) -> None:
        self._see_hole, self._aces_play_on = see_hole, aces_play_on
        self.no_blackjack = cache(self._no_blackjack)
        self.second_card = cache(self._second_card)
        self.dealer_card = cache(self._dealer_card)
        self.split_card = cache(self._split_card)
        self.first_card = _each(lambda first: _mean(self.dealer_card(first), first))

    def _dealer_card(self, first: int) -> Outcomes:
        return _each(lambda up: _mean(self.second_card(first, up), first, up))

    def _second_card(self, first: int, up: int) -> Outcomes:
        def value(second: int) -> float:
            hole = BLACKJACK_CARD.get(up)
            chance = deck_without((first, second, up))[hole - 1] if hole else 0
            loss = {first, second} != {1, 10}
            return (1 - chance) * self.no_blackjack(first, second, up) - chance * loss

        return _each(value)

    def _no_blackjack(self, first: int, second: int, up: int) -> float:
        value = values(up).dealt(first, second, self._aces_play_on)
        return max(value, SURRENDER) if self._see_hole else value

    def _split_card(self, first: int, up: int) -> Outcomes:
        return _each(lambda second: values(up).after_split(first, second, self._aces_play_on))


@cache
def _player_draw(hard: int, has_ace: bool, doubled: bool, up: int) -> Outcomes:
    if doubled:
        return _each(lambda card: values(up).stand(total_of(hard + card, has_ace or card == 1)))
    return _each(lambda card: values(up).hit_or_stand(hard + card, has_ace or card == 1))


@cache
def _dealer_draw(hard: int, has_ace: bool, total: int, up: int) -> Outcomes:
    ends = values(up).dealer_ends
    return _each(lambda card: against(total, ends(hard + card, has_ace or card == 1)))


class _RanOut(Exception):
    """Cards from a refilled deck are not counted, and nor is any card after them."""


class RoundLuck:
    """Goes through a finished round's cards in the order in which they were drawn.

    A card's luck for a seat is the value of the seat's position after that card, less the mean of
    that value over the cards that could really have come. So its expectation is exactly zero,
    whatever the values are and however the seat plays. That rests on two things:

    - The chances are the true ones, from the cards really left. The dealer's hole card stays among
      the unseen ones until it is turned up, as it does for the players.
    - Whether a card is counted depends only on what came before it.
    """

    def __init__(self, deck: Sequence[str], boxes: list[Box], dealer: Hand, rules: Rules) -> None:
        points = bytes(map(POINTS.__getitem__, deck))
        self._counts, self._size = list(map(points.count, CARD_POINTS)), len(deck)  # of the unseen
        self._hole_dealt = False
        self._not_hole: int | None = None  # what the dealer's peek has ruled out
        self._boxes = boxes
        self._dealer = [POINTS[card] for card in dealer.cards]
        self._tables = _Tables(rules.see_own_hole_card, rules.split_aces == "play_on")
        self._luck = {box.seat: 0.0 for box in boxes}

    def by_seat(self) -> dict[int, float]:
        """In chips."""
        with contextlib.suppress(_RanOut):
            self._deal()
            if not self._peek():
                for box in self._boxes:
                    self._play(box)
                self._dealer_plays()
        return self._luck

    def _draw(self, box: Box, stake: float, card: int, outcomes: Outcomes) -> None:
        self._luck[box.seat] += stake * self._of_next(card, outcomes)
        self._remove(card)

    def _deal(self) -> None:
        tables, up = self._tables, self._dealer[0]
        for box in self._boxes:
            self._draw(box, box.bet, box.dealt[0], tables.first_card)
        for box in self._boxes:
            self._luck[box.seat] += box.bet * self._of_next(up, tables.dealer_card(box.dealt[0]))
        self._remove(up)
        for box in self._boxes:
            self._draw(box, box.bet, box.dealt[1], tables.second_card(box.dealt[0], up))
        if not self._size:
            raise _RanOut
        self._hole_dealt = True

    def _peek(self) -> bool:
        up, hole = self._dealer[:2]
        needed = self._not_hole = BLACKJACK_CARD.get(up)
        if needed is None:
            return False
        surprise = (hole == needed) - self._counts[needed - 1] / self._size
        for box in self._boxes:
            insurance = box.insurance / 2
            with_blackjack = 2 * insurance - box.bet * (not is_blackjack(box.hands))
            without = box.bet * self._tables.no_blackjack(*box.dealt, up) - insurance
            self._luck[box.seat] += surprise * (with_blackjack - without)
        return hole == needed

    def _play(self, box: Box) -> None:
        up = self._dealer[0]
        if len(box.hands) == 2:
            for hand in box.hands:
                card = POINTS[hand.cards[1]]
                self._draw(box, box.bet, card, self._tables.split_card(box.dealt[0], up))
        for hand in box.hands:
            if len(hand.cards) > 2:
                first, second, *drawn = map(POINTS.__getitem__, hand.cards)
                hard, has_ace, doubled = first + second, 1 in (first, second), box.doubled(hand)
                for card in drawn:
                    self._draw(box, hand.stake / 2, card, _player_draw(hard, has_ace, doubled, up))
                    hard, has_ace = hard + card, has_ace or card == 1

    def _dealer_plays(self) -> None:
        live = [box for box in self._boxes if not (box.surrendered or is_blackjack(box.hands))]
        waiting = [(box.seat, hand) for box in live for hand in box.hands if hand.total <= 21]
        up = hard = self._dealer[0]
        has_ace, luck_of = up == 1, self._of_hole
        for card in self._dealer[1:]:
            for seat, hand in waiting:
                outcomes = _dealer_draw(hard, has_ace, hand.total, up)
                self._luck[seat] += hand.stake / 2 * luck_of(card, outcomes)
            self._remove(card)
            self._hole_dealt, self._not_hole, luck_of = False, None, self._of_next
            hard, has_ace = hard + card, has_ace or card == 1

    def _of_next(self, card: int, outcomes: Outcomes) -> float:
        """The luck of the next card from the deck."""
        if self._size <= self._hole_dealt:
            raise _RanOut
        total: float = sum(map(mul, self._counts, outcomes))
        if self._not_hole is None:
            return outcomes[card - 1] - total / self._size
        return outcomes[card - 1] - (total - self._mean_of_hole(outcomes)) / (self._size - 1)

    def _of_hole(self, card: int, outcomes: Outcomes) -> float:
        return outcomes[card - 1] - self._mean_of_hole(outcomes)

    def _mean_of_hole(self, outcomes: Outcomes) -> float:
        total, size = sum(map(mul, self._counts, outcomes)), self._size
        if self._not_hole is not None:
            total -= self._counts[self._not_hole - 1] * outcomes[self._not_hole - 1]
            size -= self._counts[self._not_hole - 1]
        return float(total / size)

    def _remove(self, card: int) -> None:
        self._counts[card - 1] -= 1
        self._size -= 1
