"""A round of Blackjack for the web replay, with the reason for each result."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from cutcard.core import Cards, Frame, Round, Stack, Tell, Text
from cutcard.core.picture import Thing
from cutcard.core.text import amount, outcome

from ..decks import card_name
from .hands import Hand
from .round import DEALER

_ACTIONS = {
    "insure": "insures for half its bet, which pays 2 to 1 if the dealer has Blackjack",
    "surrender": "surrenders half its bet",
    "split": "splits its pair into two hands, with a bet on each",
    "double": "doubles its bet, for just one more card",
}
_TAGS = {"insure": "insured", "surrender": "surrendered", "split": "split", "double": "doubled"}


@dataclass
class _Place:
    bet: int = 0
    bets: int = 0  # how many of those are at stake
    hands: list[Hand] = field(default_factory=lambda: [Hand()])
    tags: dict[str, None] = field(default_factory=dict)

    @property
    def is_face_down(self) -> bool:
        return len(self.hands) == 1 == len(self.hands[0].cards)

    @property
    def has_blackjack(self) -> bool:
        return len(self.hands) == 1 and len(self.hands[0].cards) == 2 and self.hands[0].total == 21

    def total(self, hand: Hand) -> str:
        if self.has_blackjack:
            return "Blackjack"
        if hand.total > 21:
            return f"bust with {hand.total}"
        return f"soft {hand.total}" if hand.soft and hand.total < 21 else str(hand.total)

    def things(self) -> list[Thing]:
        hands = [Cards(tuple(hand.cards), self.total(hand)) for hand in self.hands if hand.cards]
        if self.is_face_down:
            hands = [Cards((self.hands[0].cards[0], None))]
        stake = [Stack(self.bet * self.bets, "bet")] if self.bets else []
        return [*hands, *stake, *map(Text, self.tags)]

    def take(self, card: str, index: int) -> str:
        hand, turning = self.hands[index], self.is_face_down
        hand.add(card)
        if self.is_face_down:
            return f"shows {card_name(card)}"
        which = f" to its {('first', 'second')[index]} hand" if len(self.hands) > 1 else ""
        return f"{'turns up' if turning else 'draws'} {card_name(card)}{which}: {self.total(hand)}"

    def act(self, action: str) -> str:
        if action == "split":
            self.hands = [Hand([card]) for card in self.hands[0].cards]
        self.bets += action in ("split", "double")
        if action in _TAGS:
            self.tags[_TAGS[action]] = None
        return _ACTIONS.get(action, f"{action}s")

    def why(self, dealer: _Place) -> str:
        if dealer.has_blackjack:
            reason = "both have Blackjack" if self.has_blackjack else "the dealer has Blackjack"
        elif "surrendered" in self.tags:
            reason = "it surrendered"
        elif self.has_blackjack:
            reason = "Blackjack pays 3 to 2"
        else:
            reason = " and ".join(map(self.total, self.hands))
            if any(hand.total <= 21 for hand in self.hands):
                theirs = dealer.hands[0].total
                reason += ", and the dealer is bust" if theirs > 21 else f" against {theirs}"
        if "insured" not in self.tags:
            return reason
        insurance = f"pays {self.bet:,}" if dealer.has_blackjack else f"cost {amount(self.bet / 2)}"
        return f"{reason}; insurance {insurance}"


def picture(round: Round, names: Mapping[int, str]) -> Iterator[Frame]:
    places: dict[int, _Place] = defaultdict(_Place)
    for index, step in enumerate(round.steps):
        match step:
            case Tell("notify_shuffle"):
                yield Frame("The deck is shuffled.", step=index)
                continue
            case Tell("notify_bet", {"bet": bet, "seat": seat}):
                places[seat] = _Place(bet, 1)
                words = f"bets {amount(bet)}"
            case Tell("notify_card", {"card": card, "seat": seat, "hand": hand}):
                words = places[seat].take(card, hand)
            case Tell("notify_action", {"action": action, "seat": seat}):
                words = places[seat].act(action)
            case Tell("notify_result", {"change": change, "seat": seat}):
                words = f"{outcome(change)}: {places[seat].why(places[DEALER])}"
                places[seat].tags[outcome(change)] = None
            case _:
                continue
        if seat == DEALER:
            yield Frame(
                f"The dealer {words}.", {0: [Text("Dealer"), *places[seat].things()]}, step=index
            )
        else:
            yield Frame(f"{names[seat]} {words}.", {seat: places[seat].things()}, seat, index)
