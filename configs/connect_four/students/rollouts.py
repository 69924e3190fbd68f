"""Plays the column from which random games go best, for as long as its time allows."""

import random

from board import Board
from connect_four import ConnectFourPlayer

SECONDS = 0.05  # for one move; a real entry would use more of its time


class Rollouts(ConnectFourPlayer):
    def choose(self, view):
        board, stop_at = Board(view.cells), max(self.time_left() - SECONDS, 0.01)
        wins = dict.fromkeys(view.legal, 0)
        while self.time_left() > stop_at:
            for column in wins:
                end = board.play(column)
                while legal := end.legal():
                    end = end.play(random.choice(legal))
                wins[column] += end.winner == view.piece
        return max(wins, key=wins.get)
