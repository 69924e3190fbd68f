from connect_four import ConnectFourPlayer


class MyPlayer(ConnectFourPlayer):
    def choose(self, view):
        return view.legal[0]
