"""The luck of the deal in HighLow.

Given which five cards a round has, each of the 120 ways of dealing them was equally likely. A
seat's luck is what this way is worth to it, less the mean over all 120, so its expectation is
exactly zero. Worth is judged by supposing that each seat plays as it has in earlier rounds.
That matters: luck that took no account of who sits where would cancel under rotation anyway.
"""

import itertools
from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache

Bids = Mapping[int, int | None]
Payout = Callable[[Mapping[int, int], Bids], Mapping[int, int]]
Winners = tuple[int, int]  # the places, from the starter's, of the lowest and the highest card


def _reach(value: int) -> float:
    return abs(value - 25.5)


class Habits:
    """How one seat has played so far."""

    def __init__(self) -> None:
        self.swaps = 0  # how much more often it has taken a card nearer an end than left one
        self._quits = 0
        self._bids: deque[int] = deque(maxlen=9)

    def note_move(self, mine: int, face_up: int, swapped: bool) -> None:
        if _reach(face_up) > _reach(mine):
            self.swaps += 1 if swapped else -1

    def note_bid(self, bid: int | None) -> None:
        self._quits += bid is None
        if bid is not None:
            self._bids.append(bid)

    def bid(self, least: int) -> int | None:
        if self._bids:
            return sorted(self._bids)[(len(self._bids) - 1) // 2]
        return None if self._quits > 1 else least


def _winners(
    ranks: Sequence[int], reach: Sequence[int], swaps: Sequence[bool], stay: Sequence[int]
) -> Winners:
    *held, face_up = ranks
    for place in range(4):
        if swaps[place] and reach[face_up] > reach[held[place]]:
            held[place], face_up = face_up, held[place]
    return min(stay, key=held.__getitem__), max(stay, key=held.__getitem__)


@cache
def _chances(
    reach: tuple[int, ...], swaps: tuple[bool, ...], stay: tuple[int, ...]
) -> dict[Winners, float]:
    deals = itertools.permutations(range(5))
    return {w: n / 120 for w, n in Counter(_winners(d, reach, swaps, stay) for d in deals).items()}


class DealLuck:
    def __init__(self, payout: Payout, min_bid: int) -> None:
        self.habits = {seat: Habits() for seat in range(1, 5)}
        self._payout = payout
        self._min_bid = min_bid
        self._changes = lru_cache(1000)(self._changes_if)

    def by_seat(self, order: Sequence[int], dealt: Sequence[int]) -> dict[int, float]:
        """`dealt` are the values of the seats' cards in `order`, then of the face-up card."""
        swaps = tuple(self.habits[seat].swaps > 0 for seat in order)
        bids = tuple(self.habits[seat].bid(self._min_bid) for seat in order)
        stay = tuple(place for place, bid in enumerate(bids) if bid is not None)
        if not stay:
            return {}
        # Only the cards' order matters, by value and by reach, which leaves few cases to cache.
        by_value = sorted(dealt)
        by_reach = sorted(by_value, key=_reach)
        reach = tuple(map(by_reach.index, by_value))
        actual = _winners([*map(by_value.index, dealt)], reach, swaps, stay)
        luck: list[float] = [*self._changes(actual, bids)]
        for winners, chance in _chances(reach, swaps, stay).items():
            for place, change in enumerate(self._changes(winners, bids)):
                luck[place] -= chance * change
        return dict(zip(order, luck, strict=True))

    def _changes_if(self, winners: Winners, bids: tuple[int | None, ...]) -> list[int]:
        values = {1: 24, 2: 25, 3: 26, 4: 27, winners[0] + 1: 0, winners[1] + 1: 51}
        changes = self._payout(values, dict(enumerate(bids, 1)))
        return [changes[place] for place in range(1, 5)]
