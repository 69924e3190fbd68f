from stones import StonesPlayer


class Late(StonesPlayer):
    def take(self, view):
        return view.most
