from connect_four import ConnectFourPlayer


class Hasty(ConnectFourPlayer):
    def choose(self, view):
        return view.legal[-1]
