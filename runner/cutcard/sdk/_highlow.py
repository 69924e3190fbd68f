"""The base class of HighLow players."""

from ._cards import Card
from ._player import Player


class HighLowPlayer(Player):
    """A complete player that passes and bids the minimum. Override what you need."""

    def make_move(self) -> bool:
        """True swaps your card with the face-up card; False passes."""
        return False

    def make_bid(self) -> int | None:
        """A whole number from ``rules["min_bid"]`` to ``rules["max_bid"]``, or None to quit."""
        return int(self.rules["min_bid"])

    def notify_shuffle(self) -> None:
        """The next round starts a fresh deck."""

    def notify_new_round(self, number: int) -> None:
        """A round begins. The first is number 1."""

    def receive_card(self, card: Card) -> None:
        """You were dealt this card. It is not called again after a swap."""

    def notify_dealer_card(self, card: Card) -> None:
        """This card lies face up at the start of the round."""

    def notify_pass_by(self, seat: int) -> None:
        """A seat kept its card."""

    def notify_swap(self, card: Card, seat: int) -> None:
        """A seat took the face-up card and gave up ``card``, which now lies face up."""

    def notify_bid(self, bid: int | None, seat: int) -> None:
        """A seat bid, or quit if ``bid`` is None."""

    def notify_card(self, card: Card, seat: int) -> None:
        """A seat that did not quit showed its card."""

    def notify_result(self, change: int, seat: int) -> None:
        """A seat won or lost chips."""
