from stones import StonesPlayer


class Forgetful(StonesPlayer):
    def take(self, view):
        return min(view.stones, self.favourite)
