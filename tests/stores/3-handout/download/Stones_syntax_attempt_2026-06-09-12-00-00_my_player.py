from stones import StonesPlayer


class Syntax(StonesPlayer):
    def take(self, view):
        return (1
