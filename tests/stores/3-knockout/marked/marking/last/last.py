from cutcard.sdk import OpenSpielPlayer


class Last(OpenSpielPlayer):
    def step(self, view):
        return view.legal_actions[-1]
