class Agent:
    def __init__(self, colour):
        self.colour = colour

    def choose(self, board):
        return board.moves(self.colour)[99]


def guess():
    return 100
