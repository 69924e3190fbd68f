class Agent:
    def __init__(self, colour):
        self.colour = colour

    def choose(self, board):
        """Give one of board.moves(self.colour)."""
        return board.moves(self.colour)[0]


def guess():
    return 0
