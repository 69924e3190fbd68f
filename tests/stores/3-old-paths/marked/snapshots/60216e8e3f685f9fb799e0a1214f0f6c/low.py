from pick import PickPlayer


class Low(PickPlayer):
    def pick(self, view):
        return 5
