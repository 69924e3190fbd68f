from pick import PickPlayer
class Fifty(PickPlayer):
    def pick(self, view):
        return 50
