from connect_four import ConnectFourPlayer


class Forgetful(ConnectFourPlayer):
    def choose(self, view):
        return 3  # even when that column is full
