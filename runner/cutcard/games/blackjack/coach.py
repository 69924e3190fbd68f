"""What each decision of a round cost against the best one, judged on what the seat could see."""

from collections.abc import Iterator, Sequence
from functools import cache

from cutcard.core import Mistake

from .hands import POINTS, Hand
from .round import Box, Rules
from .values import SURRENDER, total_of, values

# Below this, the values' own error or a card counter's knowledge could reverse the verdict.
_WORTH_SAYING = 0.03

_NAMES = {1: "an ace", 8: "an 8", 10: "a ten"}
_VERBS = {"standing": "stood on", "hitting": "hit", "doubling": "doubled on"}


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
