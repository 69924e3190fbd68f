"""The base class of Blackjack players, and the views that they get."""

from ._cards import CARDS, Card, Hand
from ._player import Message, Player, View, Viewer

_EVENTS_KEPT = 500  # several rounds' worth, so that trimming is rare


class BlackjackView(View):
    """A Blackjack question's view. ``make_bet`` has no ``hand``, ``dealer`` or ``bet``."""

    chips: float  # not yet staked
    min_bet: int
    max_bet: int  # the largest legal bet now
    hand: Hand
    dealer: Card
    bet: int

    # Most players never look at the table, so it is built only on demand, from the
    # first `_heard` of `_events`.
    _events: list[Message]
    _heard: int
    _others: list[int]

    @property
    def table(self) -> dict[int, list[Hand]]:
        """Each other seat's visible hands in this round."""
        hands: dict[int, list[list[Card]]] = {}
        for event in _this_round(self._events[: self._heard]):
            if event["event"] == "notify_card":
                hands.setdefault(event["seat"], [[]])[event["hand"]].append(CARDS[event["card"]])
            elif event["event"] == "notify_action" and event["action"] == "split":
                hands[event["seat"]] = [[card] for card in hands[event["seat"]][0]]
        return {seat: [Hand(cards) for cards in hands.get(seat, [])] for seat in self._others}


def _this_round(events: list[Message]) -> list[Message]:
    for index in reversed(range(len(events))):
        if events[index]["event"] == "notify_new_round":
            return events[index:]
    return events


class _BlackjackViewer(Viewer):
    needs = frozenset({"notify_new_round", "notify_card", "notify_action"})

    def __init__(self, seat: int, seats: int) -> None:
        self._events: list[Message] = []
        self._others = [other for other in range(1, seats + 1) if other != seat]

    def follow(self, events: list[Message]) -> None:
        if len(self._events) > _EVENTS_KEPT:
            self._events = _this_round(self._events)  # a new list: old views keep the old one
        self._events += events

    def view(self, fields: Message) -> View:
        if "hand" in fields:
            fields["hand"] = Hand(map(CARDS.__getitem__, fields["hand"]))
            fields["dealer"] = CARDS[fields["dealer"]]
        fields["_events"] = self._events
        fields["_heard"] = len(self._events)
        fields["_others"] = self._others
        return BlackjackView(fields)


class BlackjackPlayer(Player):
    """A complete player that bets the minimum and stands. Override what you need."""

    _viewer = _BlackjackViewer

    def make_bet(self, view: BlackjackView) -> int:
        """A whole number from ``view.min_bet`` to ``view.max_bet``."""
        return view.min_bet

    def buy_insurance(self, view: BlackjackView) -> bool:
        """Pay half the bet to win 2 to 1 if the dealer has Blackjack?"""
        return False

    def do_surrender(self, view: BlackjackView) -> bool:
        """Give up the hand for half the bet?"""
        return False

    def do_split(self, view: BlackjackView) -> bool:
        """Play the pair as two hands, with a bet on each?"""
        return False

    def do_double(self, view: BlackjackView) -> bool:
        """Double the stake and take exactly one more card?"""
        return False

    def hit_me(self, view: BlackjackView) -> bool:
        """Take another card?"""
        return False

    def notify_shuffle(self) -> None:
        """The deck was shuffled: before a round, or during one if it ran out."""

    def notify_new_round(self, number: int) -> None:
        """A round begins. The first is number 1."""

    def notify_bet(self, bet: int, seat: int) -> None:
        """A seat placed its bet."""

    def notify_card(self, card: Card, seat: int, hand: int) -> None:
        """A card became public. The dealer is seat 0; ``hand`` is 1 for a second split hand."""

    def notify_action(self, action: str, seat: int) -> None:
        """A seat chose insure, surrender, split, double, hit or stand."""

    def notify_result(self, change: float, seat: int) -> None:
        """A seat won or lost chips."""
