"""A round of Blackjack for a spectator: a line for each seat, and one for the dealer."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from cutcard.core import Move, Round, Tell
from cutcard.core.text import amount, count

from .hands import Hand, Place, is_blackjack
from .round import DEALER


@dataclass
class _Story(Place):
    chips: float = 0  # before the round
    change: float = 0

    def tell(self) -> str:
        insured = "insures; " if "insure" in self.actions else ""
        if "surrender" in self.actions:
            return f"{insured}{self.hands[0].cards[0]}, surrenders"
        hands = [self._tell_hand(index, hand) for index, hand in enumerate(self.hands)]
        return insured + (f"splits: {' | '.join(hands)}" if len(hands) > 1 else hands[0])

    def _tell_hand(self, index: int, hand: Hand) -> str:
        dealt, drawn = " ".join(hand.cards[:2]), " ".join(hand.cards[2:])
        if is_blackjack(self.hands):
            return f"{dealt}, Blackjack!"
        if drawn:
            dealt += f", {'doubles' if index in self.doubled else 'draws'} {drawn}"
        if hand.total > 21:
            return f"{dealt}, busts with {hand.total}"
        total = f"soft {hand.total}" if hand.soft else hand.total
        return f"{dealt}, {'has' if drawn else 'stands on'} {total}"


def refill(name: str, chips: int) -> str:
    given = f"is given {count(chips, 'chip')} more, which count against its score"
    return f"{name} cannot pay the least bet, so it {given}."


def narrate(round: Round, names: Mapping[int, str]) -> Iterator[str]:
    stories: dict[int, _Story] = {}
    dealer = _Story()
    for step in round.steps:
        match step:
            case Tell("notify_shuffle"):
                yield "The deck runs out and is refilled." if stories else "The deck is shuffled."
            case Tell("refill", {"seat": seat, "chips": chips}):
                yield refill(names[seat], chips)
            case Move(ask, bet) if ask.name == "make_bet":
                stories[ask.seat] = _Story(bet, chips=ask.view["chips"])
            case Tell("notify_card", {"card": card, "seat": seat, "hand": index}):
                (dealer if seat == DEALER else stories[seat]).take(card, index)
            case Tell("notify_action", {"action": action, "seat": seat}):
                stories[seat].act(action)
            case Tell("notify_result", {"change": change, "seat": seat}):
                stories[seat].change = change
    if not stories:
        return

    yield f"The dealer shows {dealer.hands[0].cards[0]}."
    name_width = max(map(len, names.values()))
    bet_width = max(len(amount(story.bet)) for story in stories.values())
    story_width = max(36, *(len(story.tell()) for story in stories.values()))
    for seat, story in stories.items():
        yield (
            f"{names[seat]:{name_width}}  bets {amount(story.bet):>{bet_width}}"
            f"  {story.tell():{story_width}} {amount(story.change, sign=True):>6}"
            f"  ({amount(story.chips + story.change)})"
        )
    yield f"The dealer turns up {dealer.tell()}{'' if is_blackjack(dealer.hands) else '.'}"
