"""The luck of a round of Blackjack.

A card's luck for a seat is the value of the seat's position after that card, less the mean of
that value over the cards that could really have come. So its expectation is exactly zero,
whatever the values are and however the seat plays. That rests on two things:

- The chances are the true ones, from the cards really left. The dealer's hole card stays among
  the unseen ones until it is turned up, as it does for the players.
- Whether a card is counted depends only on what came before it.
"""

import contextlib
from collections.abc import Callable, Sequence
from functools import cache
from operator import mul

from .round import POINTS, Box, Hand, Rules, is_blackjack
from .values import CARD_POINTS, SURRENDER, against, blackjack_card, deck_without, total_of, values

Outcomes = tuple[float, ...]  # a position's value after each card, ace to ten


def _each(value: Callable[[int], float]) -> Outcomes:
    return tuple(map(value, CARD_POINTS))


def _mean(outcomes: Outcomes, *seen: int) -> float:
    return float(sum(map(mul, deck_without(seen), outcomes)))


@cache
class _Tables:
    """Outcomes for each kind of draw, worked out when first needed."""

    def __init__(self, see_hole: bool, aces_play_on: bool) -> None:
        self._see_hole = see_hole
        self._aces_play_on = aces_play_on
        self.no_blackjack = cache(self._no_blackjack)
        self.second_card = cache(self._second_card)
        self.dealer_card = cache(self._dealer_card)
        self.split_card = cache(self._split_card)
        self.first_card = _each(lambda first: _mean(self.dealer_card(first), first))

    def _dealer_card(self, first: int) -> Outcomes:
        return _each(lambda up: _mean(self.second_card(first, up), first, up))

    def _second_card(self, first: int, up: int) -> Outcomes:
        def value(second: int) -> float:
            hole = blackjack_card(up)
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


class _Unseen:
    def __init__(self, cards: Sequence[str]) -> None:
        points = bytes(map(POINTS.__getitem__, cards))
        self.counts = list(map(points.count, CARD_POINTS))
        self.size = len(cards)
        self.hole_dealt = False
        self.not_hole: int | None = None  # what the dealer's peek has ruled out

    def luck(self, card: int, outcomes: Outcomes) -> float:
        """Of the next card from the deck."""
        if self.size <= self.hole_dealt:
            raise _RanOut
        total: float = sum(map(mul, self.counts, outcomes))
        if self.not_hole is None:
            return outcomes[card - 1] - total / self.size
        return outcomes[card - 1] - (total - self._mean_of_hole(outcomes)) / (self.size - 1)

    def luck_of_hole(self, card: int, outcomes: Outcomes) -> float:
        return outcomes[card - 1] - self._mean_of_hole(outcomes)

    def _mean_of_hole(self, outcomes: Outcomes) -> float:
        total, size = sum(map(mul, self.counts, outcomes)), self.size
        if self.not_hole is not None:
            total -= self.counts[self.not_hole - 1] * outcomes[self.not_hole - 1]
            size -= self.counts[self.not_hole - 1]
        return float(total / size)

    def remove(self, card: int) -> None:
        self.counts[card - 1] -= 1
        self.size -= 1


class RoundLuck:
    """Goes through a finished round's cards in the order in which they were drawn."""

    def __init__(self, deck: Sequence[str], boxes: list[Box], dealer: Hand, rules: Rules) -> None:
        self._unseen = _Unseen(deck)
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
        self._luck[box.seat] += stake * self._unseen.luck(card, outcomes)
        self._unseen.remove(card)

    def _deal(self) -> None:
        unseen, tables, up = self._unseen, self._tables, self._dealer[0]
        for box in self._boxes:
            self._draw(box, box.bet, box.dealt[0], tables.first_card)
        for box in self._boxes:
            self._luck[box.seat] += box.bet * unseen.luck(up, tables.dealer_card(box.dealt[0]))
        unseen.remove(up)
        for box in self._boxes:
            self._draw(box, box.bet, box.dealt[1], tables.second_card(box.dealt[0], up))
        if not unseen.size:
            raise _RanOut
        unseen.hole_dealt = True

    def _peek(self) -> bool:
        up, hole = self._dealer[:2]
        needed = self._unseen.not_hole = blackjack_card(up)
        if needed is None:
            return False
        surprise = (hole == needed) - self._unseen.counts[needed - 1] / self._unseen.size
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
        unseen = self._unseen
        up = hard = self._dealer[0]
        has_ace, luck_of = up == 1, unseen.luck_of_hole
        for card in self._dealer[1:]:
            for seat, hand in waiting:
                outcomes = _dealer_draw(hard, has_ace, hand.total, up)
                self._luck[seat] += hand.stake / 2 * luck_of(card, outcomes)
            unseen.remove(card)
            unseen.hole_dealt, unseen.not_hole, luck_of = False, None, unseen.luck
            hard, has_ace = hard + card, has_ace or card == 1
