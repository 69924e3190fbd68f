"""The class that every Connect Four player extends."""

from cutcard.sdk import Player


class ConnectFourPlayer(Player):
    """Get four in a line. Each game starts from a few moves that are drawn at random."""

    def choose(self, view):
        """Answer with one of the columns in `view.legal`.

        `view.cells` is the board, row by row from the top, and `view.piece` is X or O.
        `view.drawing` is the same board for a person to read.
        To look ahead, use `Board(view.cells)` from board.py, and watch `self.time_left()`.
        """
        return view.legal[0]

    def notify_drop(self, piece, column):
        """A piece was played, by either seat or in the opening."""

    def notify_result(self, winner):
        """The game is over. `winner` is a seat, or None for a draw."""
