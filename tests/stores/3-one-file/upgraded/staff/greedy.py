from dilemma import DilemmaPlayer
from payoffs import PAYOFFS


class Greedy(DilemmaPlayer):
    def choose(self, view):
        return max(PAYOFFS, key=PAYOFFS.get)[0]
