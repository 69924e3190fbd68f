"""The look-ahead that the depth players share."""

from board import COLUMNS, LINES, Board
from connect_four import ConnectFourPlayer


class Search(ConnectFourPlayer):
    depth = 1

    def choose(self, view):
        board = Board(view.cells)
        return max(
            self.central(board), key=lambda n: -self.worth(board.play(n), self.depth - 1, -1e9, 1e9)
        )

    def central(self, board):
        return sorted(board.legal(), key=lambda column: abs(column - COLUMNS // 2))

    def worth(self, board, depth, alpha, beta):
        """To the side that is to move, by alpha-beta search."""
        if board.winner:
            return -1000 - depth
        if not depth or not board.legal():
            return self.chances(board)
        for column in self.central(board):
            alpha = max(alpha, -self.worth(board.play(column), depth - 1, -beta, -alpha))
            if alpha >= beta:
                break
        return alpha

    def chances(self, board):
        total, cells = 0, board.cells
        for a, b, c, d in LINES:
            line = cells[a] + cells[b] + cells[c] + cells[d]
            if "O" not in line:
                total += line.count("X") ** 2
            elif "X" not in line:
                total -= line.count("O") ** 2
        return total if board.to_move == "X" else -total
