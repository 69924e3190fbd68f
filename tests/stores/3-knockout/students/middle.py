from cutcard.sdk import OpenSpielPlayer


class Middle(OpenSpielPlayer):
    def step(self, view):
        return min(view.legal_actions, key=lambda cell: abs(cell - 4))
