from stones import StonesPlayer


class MyPlayer(StonesPlayer):
    def take(self, view):
        return 1
