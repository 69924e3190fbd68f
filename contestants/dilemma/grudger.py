"""Cooperates until it is crossed once, and in the last round takes what it can."""

from dilemma import DilemmaPlayer


class Grudger(DilemmaPlayer):
    crossed = False

    def notify_choice(self, choice):
        self.crossed = self.crossed or choice == "defect"

    def choose(self, view):
        return "defect" if self.crossed or view.rounds_left == 1 else "cooperate"
