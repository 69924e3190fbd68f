from stones import StonesPlayer


class Greedy(StonesPlayer):
    def take(self, view):
        losing = {0}
        if view.stones > 9:
            return 4
        for pile in range(1, view.stones + 1):
            reachable = {pile - taken for taken in range(1, min(3, pile) + 1)}
            if not reachable & losing:
                losing.add(pile)
        for taken in range(1, view.most + 1):
            if view.stones - taken in losing:
                return taken
        return 3
