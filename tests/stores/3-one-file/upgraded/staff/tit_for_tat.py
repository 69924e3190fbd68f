from dilemma import DilemmaPlayer


class TitForTat(DilemmaPlayer):
    last = "cooperate"

    def choose(self, view):
        return self.last

    def notify_choice(self, choice):
        self.last = choice
