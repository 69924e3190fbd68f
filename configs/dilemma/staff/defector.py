from dilemma import DilemmaPlayer


class Defector(DilemmaPlayer):
    def choose(self, view):
        return "defect"
