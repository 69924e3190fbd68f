from payoffs import PAYOFFS
from dilemma import DilemmaPlayer


class Sharing(DilemmaPlayer):
    def choose(self, view):
        return min(PAYOFFS, key=PAYOFFS.get)[1]
