from pick import PickPlayer


class High(PickPlayer):
    def pick(self, view):
        return 255
