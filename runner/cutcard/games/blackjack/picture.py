"""A round of Blackjack for the web replay, with the reason for each result."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from cutcard.core import Cards, Frame, Round, Stack, Tell, Text
from cutcard.core.picture import Thing
from cutcard.core.text import amount, outcome

from ..decks import card_name
from .hands import Hand, Place, is_blackjack
from .round import DEALER

_ACTIONS = {
    "insure": "insures for half its bet, which pays 2 to 1 if the dealer has Blackjack",
    "surrender": "surrenders half its bet",
    "split": "splits its pair into two hands, with a bet on each",
    "double": "doubles its bet, for just one more card",
}
_TAGS = {"insure": "insured", "surrender": "surrendered", "split": "split", "double": "doubled"}


class _Place(Place):
    result: Sequence[Text] = ()

    @property
    def is_face_down(self) -> bool:
        return len(self.hands) == 1 == len(self.hands[0].cards)

    def total(self, hand: Hand) -> str:
        if is_blackjack(self.hands):
            return "Blackjack"
        if hand.total > 21:
            return f"bust with {hand.total}"
        return f"soft {hand.total}" if hand.soft and hand.total < 21 else str(hand.total)

    def things(self) -> list[Thing]:
        hands = [Cards(tuple(hand.cards), self.total(hand)) for hand in self.hands if hand.cards]
        if self.is_face_down:
            hands = [Cards((self.hands[0].cards[0], None))]
        bets = 1 + self.actions.count("split") + self.actions.count("double")
        stake = [Stack(self.bet * bets, "bet")] if self.bet else []
        tags = [Text(_TAGS[each]) for each in dict.fromkeys(self.actions) if each in _TAGS]
        return [*hands, *stake, *tags, *self.result]

    def show(self, card: str, index: int) -> str:
        hand, turning = self.hands[index], self.is_face_down
        self.take(card, index)
        if self.is_face_down:
            return f"shows {card_name(card)}"
        which = f" to its {('first', 'second')[index]} hand" if len(self.hands) > 1 else ""
        return f"{'turns up' if turning else 'draws'} {card_name(card)}{which}: {self.total(hand)}"

    def why(self, dealer: _Place) -> str:
        if is_blackjack(dealer.hands):
            reason = (
                "both have Blackjack" if is_blackjack(self.hands) else "the dealer has Blackjack"
            )
        elif "surrender" in self.actions:
            reason = "it surrendered"
        elif is_blackjack(self.hands):
            reason = "Blackjack pays 3 to 2"
        else:
            reason = " and ".join(map(self.total, self.hands))
            if any(hand.total <= 21 for hand in self.hands):
                theirs = dealer.hands[0].total
                reason += ", and the dealer is bust" if theirs > 21 else f" against {theirs}"
        if "insure" not in self.actions:
            return reason
        insurance = (
            f"pays {self.bet:,}" if is_blackjack(dealer.hands) else f"cost {amount(self.bet / 2)}"
        )
        return f"{reason}; insurance {insurance}"


def picture(round: Round, names: Mapping[int, str]) -> Iterator[Frame]:
    places: dict[int, _Place] = defaultdict(_Place)
    for index, step in enumerate(round.steps):
        match step:
            case Tell("notify_shuffle"):
                yield Frame("The deck is shuffled.", step=index)
                continue
            case Tell("notify_bet", {"bet": bet, "seat": seat}):
                places[seat] = _Place(bet)
                words = f"bets {amount(bet)}"
            case Tell("notify_card", {"card": card, "seat": seat, "hand": hand}):
                words = places[seat].show(card, hand)
            case Tell("notify_action", {"action": action, "seat": seat}):
                places[seat].act(action)
                words = _ACTIONS.get(action, f"{action}s")
            case Tell("notify_result", {"change": change, "seat": seat}):
                words = f"{outcome(change)}: {places[seat].why(places[DEALER])}"
                places[seat].result = [Text(outcome(change))]
            case _:
                continue
        if seat == DEALER:
            yield Frame(
                f"The dealer {words}.", {0: [Text("Dealer"), *places[seat].things()]}, step=index
            )
        else:
            yield Frame(f"{names[seat]} {words}.", {seat: places[seat].things()}, seat, index)
