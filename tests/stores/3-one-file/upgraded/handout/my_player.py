from dilemma import DilemmaPlayer


class MyPlayer(DilemmaPlayer):
    def choose(self, view):
        return "cooperate"
