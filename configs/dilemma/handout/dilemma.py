"""The class that every player extends."""

from cutcard.sdk import Player


class DilemmaPlayer(Player):
    """What students extend: a method for each question and each event."""

    def choose(self, view):
        """Answer "cooperate" or "defect". `view.rounds_left` counts this round too."""
        return "cooperate"

    def notify_choice(self, choice):
        """What the other player chose in the round just played."""
