from dilemma import DilemmaPlayer


class Rude(DilemmaPlayer):
    def choose(self, view):
        return "neither"
