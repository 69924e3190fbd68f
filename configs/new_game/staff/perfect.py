from stones import StonesPlayer


class Perfect(StonesPlayer):
    """Leaves a pile that the rival cannot win from, whenever there is one."""

    def take(self, view):
        return view.stones % (self.rules["most"] + 1) or 1
