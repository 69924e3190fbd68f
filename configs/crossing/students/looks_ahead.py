class Agent:
    def __init__(self, colour):
        self.colour = colour

    def choose(self, board):
        return max(board.moves(self.colour), key=lambda x: worth(board.after(x), self.colour, 3))


def worth(board, mover, depth):
    """To the side that has just moved."""
    rival = "B" if mover == "R" else "R"
    if board.winner() or not board.moves(rival):
        return 100 + depth
    if depth == 1:
        return "".join(board.rows).count(mover) - "".join(board.rows).count(rival)
    return -max(worth(board.after(move), rival, depth - 1) for move in board.moves(rival))
