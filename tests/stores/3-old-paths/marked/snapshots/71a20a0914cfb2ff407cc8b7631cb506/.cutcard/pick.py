from cutcard.sdk import Player
class PickPlayer(Player):
    def pick(self, view):
        return 0
