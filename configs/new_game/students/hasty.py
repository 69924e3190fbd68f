from stones import StonesPlayer


class Hasty(StonesPlayer):
    def take(self, view):
        return view.most
