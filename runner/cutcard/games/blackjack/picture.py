"""A round of Blackjack for the web replay, with the reason for each result."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from cutcard.core import Cards, Frame, Move, Round, Stack, Table, Tell, Text
from cutcard.core.picture import Thing
from cutcard.core.text import amount, outcome

from ..decks import card_name
from .hands import Hand, Place, is_blackjack, showdown
from .narration import refill
from .round import DEALER

_ACTIONS = {
    "insure": "insures for half its bet, which pays 2 to 1 if the dealer has Blackjack",
    "surrender": "surrenders half its bet",
    "split": "splits its pair into two hands, with a bet on each",
    "double": "doubles its bet{}, for just one more card",
    "hit": "hits{}",
    "stand": "stands{}",
}
_ORDINALS = ("first", "second")
_TAGS = {"insure": "insured", "surrender": "surrendered", "split": "split", "double": "doubled"}


class _Place(Place):
    result: Sequence[Text] = ()
    purse: float | None = None  # before its bet, where refills make that differ from its balance
    hand_results: Sequence[int] = ()  # after a split
    finished = 0  # how many of its hands it has stood or doubled on, or gone past

    @property
    def is_face_down(self) -> bool:
        return len(self.hands) == 1 == len(self.hands[0].cards)

    def total(self, hand: Hand) -> str:
        if is_blackjack(self.hands):
            return "Blackjack"
        if hand.total > 21:
            return f"bust with {hand.total}"
        return f"soft {hand.total}" if hand.soft and hand.total < 21 else str(hand.total)

    def label(self, index: int) -> str:
        total = self.total(self.hands[index])
        if len(self.hands) == 1:
            return total
        result = f", {outcome(self.hand_results[index])}" if self.hand_results else ""
        return f"{_ORDINALS[index]} hand: {total}{result}"

    def decide(self, action: str) -> str:
        """After a split, the events do not say which hand an action is for."""
        while self.hands[self.finished].total >= 21 and self.finished + 1 < len(self.hands):
            self.finished += 1
        which = f" on its {_ORDINALS[self.finished]} hand" if len(self.hands) > 1 else ""
        self.finished += action in ("stand", "double")
        self.act(action)
        return _ACTIONS[action].format(which)

    def settle(self, change: float, dealer: _Place) -> str:
        self.result = [Text(outcome(change))]
        if len(self.hands) > 1:
            self.hand_results = [
                self.bet * (1 + (n in self.doubled)) * showdown(hand.total, dealer.hands[0].total)
                for n, hand in enumerate(self.hands)
            ]
        return f"{outcome(change)}: {self.why(dealer)}"

    def things(self) -> list[Thing]:
        hands = [Cards(tuple(x.cards), self.label(n)) for n, x in enumerate(self.hands) if x.cards]
        if self.is_face_down:
            hands = [Cards((self.hands[0].cards[0], None))]
        bets = 1 + self.actions.count("split") + self.actions.count("double")
        stake = [Stack(self.bet * bets, "bet")] if self.bet else []
        tags = [Text(_TAGS[each]) for each in dict.fromkeys(self.actions) if each in _TAGS]
        purse = [] if self.purse is None else [Text(f"had {amount(self.purse)} to bet")]
        return [*hands, *stake, *purse, *tags, *self.result]

    def show(self, card: str, index: int) -> str:
        hand, turning = self.hands[index], self.is_face_down
        self.take(card, index)
        if self.is_face_down:
            return f"shows {card_name(card)}"
        which = f" to its {_ORDINALS[index]} hand" if len(self.hands) > 1 else ""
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
        elif self.hand_results:
            reason = "; ".join(
                f"its {nth} hand {outcome(change)} ({self._against(hand, dealer)})"
                for nth, hand, change in zip(_ORDINALS, self.hands, self.hand_results, strict=True)
            )
        else:
            reason = self._against(self.hands[0], dealer)
        if "insure" not in self.actions:
            return reason
        insurance = (
            f"pays {self.bet:,}" if is_blackjack(dealer.hands) else f"cost {amount(self.bet / 2)}"
        )
        return f"{reason}; insurance {insurance}"

    def _against(self, hand: Hand, dealer: _Place) -> str:
        theirs = dealer.hands[0].total
        if hand.total > 21:
            return self.total(hand)
        return "the dealer is bust" if theirs > 21 else f"{self.total(hand)} against {theirs}"


def picture(table: Table, round: Round, names: Mapping[int, str]) -> Iterator[Frame]:
    places: dict[int, _Place] = defaultdict(_Place)
    for index, step in enumerate(round.steps):
        match step:
            case Move(ask):
                if table.rules.refill and ask.name == "make_bet":
                    places[ask.seat].purse = ask.view["chips"]
                continue
            case Tell("notify_card", {"card": card, "seat": seat, "hand": hand}):
                words = places[seat].show(card, hand)
            case Tell("notify_action", {"action": action, "seat": seat}):
                words = places[seat].decide(action)
            case Tell("notify_bet", {"bet": bet, "seat": seat}):
                places[seat].bet = bet
                words = f"bets {amount(bet)}"
            case Tell("notify_result", {"change": change, "seat": seat}):
                words = places[seat].settle(change, places[DEALER])
            case Tell("notify_shuffle"):
                why = (
                    "The deck has run out, and is refilled." if places else "The deck is shuffled."
                )
                yield Frame(why, step=index)
                continue
            case Tell("refill", {"seat": seat, "chips": chips}):
                yield Frame(refill(names[seat], chips), {seat: [Text("refilled")]}, seat, index)
                continue
            case _:
                continue
        if seat == DEALER:
            show = {0: [Text("Dealer"), *places[seat].things()]}
            if places[seat].is_face_down:  # all the bets are in
                show |= {n: [Text("out of chips")] for n in _broke(table, round) if n not in places}
            yield Frame(f"The dealer {words}.", show, step=index)
        else:
            yield Frame(f"{names[seat]} {words}.", {seat: places[seat].things()}, seat, index)


def _broke(table: Table, round: Round) -> list[int]:
    return [seat for seat, won in round.scores.items() if table.chips + won < table.rules.min_bet]
