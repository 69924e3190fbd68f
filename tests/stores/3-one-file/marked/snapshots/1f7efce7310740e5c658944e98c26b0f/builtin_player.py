from payoffs import PAYOFFS
from dilemma import DilemmaPlayer
class Greedy(DilemmaPlayer):
    def choose(self, view):
        return max(PAYOFFS, key=PAYOFFS.get)[0]
