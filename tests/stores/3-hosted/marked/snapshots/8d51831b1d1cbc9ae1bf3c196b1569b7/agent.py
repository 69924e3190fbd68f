class Agent:
    def __init__(self, colour):
        self.colour = colour

    def choose(self, board):
        return board.moves(self.colour)[-1]


def guess():
    return 255
