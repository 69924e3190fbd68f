from board import Board
from connect_four import ConnectFourPlayer


class LooksAhead(ConnectFourPlayer):
    """Takes a win, avoids a loss on the next move, and otherwise plays near the middle."""

    def choose(self, view):
        def worth(column):
            after = Board(view.cells).play(column)
            loses = any(after.play(reply).winner for reply in after.legal())
            return bool(after.winner), not loses, -abs(column - 3)

        return max(view.legal, key=worth)
