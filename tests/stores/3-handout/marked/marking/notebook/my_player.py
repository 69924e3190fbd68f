# cutcard: cell 1
pass
from stones import StonesPlayer


class Noted(StonesPlayer):
    def take(self, view):
        return min(2, view.most)

