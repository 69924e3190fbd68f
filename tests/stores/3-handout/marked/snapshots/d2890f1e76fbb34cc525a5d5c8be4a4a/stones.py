"""The class that every player extends."""

from cutcard.sdk import Player


class StonesPlayer(Player):
    """Two players take turns to take stones from a pile. Whoever takes the last one wins."""

    def take(self, view):
        """Answer with how many stones you take, from 1 to `view.most`.

        The pile has `view.stones` left.
        """
        return 1

    def notify_taken(self, seat, taken):
        """The player in `seat` has taken some stones. Your own seat is `self.seat`."""
