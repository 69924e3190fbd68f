from stones import StonesPlayer


class LooksAhead(StonesPlayer):
    """Has worked out the end of the game, but not the start."""

    def take(self, view):
        for taken in range(1, view.most + 1):
            if view.stones - taken in (0, 4, 8, 12):
                return taken
        return 1
