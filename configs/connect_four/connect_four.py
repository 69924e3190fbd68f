"""Connect Four as an assignment: the game, its base class and the staff's players."""

import random
from dataclasses import dataclass

from board import COLUMNS, EMPTY, LINES, Board

from cutcard.core import EVERYONE, Ask, Frame, Game, Grid, OneOf, Tell, Text, hookimpl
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


class Random(ConnectFourPlayer):
    def choose(self, view):
        return random.choice(view.legal)


class Depth1(ConnectFourPlayer):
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


class Depth2(Depth1):
    depth = 2


class Depth4(Depth1):
    depth = 4


class ConnectFour(Game):
    name = "connect_four"
    summary = "Drop pieces into seven columns, and get four in a line"
    default_rounds = 1
    default_scoring = "wins"
    player_class = ConnectFourPlayer
    shared_modules = ["board"]
    builtins = {"random": Random, "depth1": Depth1, "depth2": Depth2, "depth4": Depth4}

    @dataclass(frozen=True)
    class Rules:
        opening: int = 4  # drawn moves, or two deterministic players would repeat one game

    def play(self, table):
        for _ in range(table.rounds):
            table.begin_round()
            board, turn = Board(), 0
            while board.legal() and not table.expelled:
                piece, legal = board.to_move, board.legal()
                if turn < table.rules.opening:
                    column = legal[int(table.random(turn) * len(legal))]
                else:
                    view = {"cells": board.cells, "piece": piece, "legal": legal}
                    view["drawing"] = board.drawing()
                    column = yield Ask(turn % 2 + 1, "choose", view, OneOf(*legal), legal[0])
                board, turn = board.play(column), turn + 1
                yield Tell("notify_drop", {"piece": piece, "column": column}, EVERYONE)

            winner = {"X": 1, "O": 2}.get(board.winner)
            if table.expelled:  # a walkover, in this round and all that are left
                winner = next((seat for seat in table.seats if seat not in table.expelled), None)
            if winner:
                table.pay(winner, 1)
                table.pay(3 - winner, -1)
            yield Tell("notify_result", {"winner": winner}, EVERYONE)

    def forfeit(self, table, won):
        return won - (table.rounds - max(table.round, 1) + 1)

    def check(self, setup):
        if not 0 <= setup.rules["opening"] <= 6:
            yield "opening", "must be from 0 to 6, so that it cannot hold a win"

    def narrate(self, table, round, names):
        board, columns = Board(), []
        for step in round.steps:
            if isinstance(step, Tell) and step.name == "notify_drop":
                board = board.play(step.data["column"])
                columns.append(str(step.data["column"]))
            elif isinstance(step, Tell):
                winner = step.data["winner"]
                yield f"X is {names[1]}, and O is {names[2]}. Columns: {' '.join(columns)}"
                yield from board.drawing().splitlines()
                yield f"{names[winner]} wins" if winner else "A draw"

    def picture(self, table, round, names):
        board, pieces = Board(), {1: [Text("X")], 2: [Text("O")]}
        for index, step in enumerate(round.steps):
            if isinstance(step, Tell) and step.name == "notify_drop":
                column, seat = step.data["column"], "XO".index(board.to_move) + 1
                board = board.play(column)
                row = board.cells[column::COLUMNS].count(EMPTY)
                is_drawn = len(board.cells.replace(EMPTY, "")) <= table.rules.opening
                who = "The opening" if is_drawn else names[seat]
                show = pieces | {0: [Grid(board.rows(), marked=[(row, column)])]}
                yield Frame(f"{who} plays column {column}.", show, seat, index)
            elif isinstance(step, Tell):
                winner = step.data["winner"]
                lines = [x for x in LINES if all(board.cells[n] == board.winner for n in x)]
                four = [divmod(cell, COLUMNS) for line in lines for cell in line]
                caption = f"{names[winner]} wins." if winner else "It is a draw."
                yield Frame(caption, {0: [Grid(board.rows(), marked=four)]}, winner, index)


@hookimpl
def cutcard_games():
    return [ConnectFour()]
