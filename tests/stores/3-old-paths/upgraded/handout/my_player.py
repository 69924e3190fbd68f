from pick import PickPlayer


class MyPlayer(PickPlayer):
    def pick(self, view):
        return 0
