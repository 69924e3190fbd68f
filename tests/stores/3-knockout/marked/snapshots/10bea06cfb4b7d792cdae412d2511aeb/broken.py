from cutcard.sdk import OpenSpielPlayer


class Broken(OpenSpielPlayer):
    def step(self, view):
        return (0
