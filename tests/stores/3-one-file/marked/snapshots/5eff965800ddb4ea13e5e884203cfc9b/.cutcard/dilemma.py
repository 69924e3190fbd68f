from cutcard.sdk import Player
class DilemmaPlayer(Player):
    def choose(self, view):
        return "cooperate"

    def notify_choice(self, choice):
        pass
