import os


class Agent:
    def __init__(self, colour):
        self.colour = colour

    def choose(self, board):
        moves = board.moves(self.colour)
        return moves[os.urandom(1)[0] % len(moves)]


def guess():
    return 150
