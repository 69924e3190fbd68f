"""Connect Four as an assignment: the rules. Students get this file and handout/, but not staff/."""

from dataclasses import dataclass

from board import COLUMNS, EMPTY, LINES, Board
from connect_four import ConnectFourPlayer

from cutcard.core import EVERYONE, Ask, Frame, Game, Grid, OneOf, Tell, hookimpl


class ConnectFour(Game):
    name = "connect_four"
    summary = "Drop pieces into seven columns, and get four in a line"
    default_rounds = 1
    default_scoring = "wins"
    player_class = ConnectFourPlayer
    handout, entry = "handout", "my_player.py"
    seat_pieces = ("X", "O")
    question_words = {"choose": "for a column"}
    builtins = {
        "random": "staff/at_random.py",
        "depth1": "staff/depth1.py",
        "depth2": "staff/depth2.py",
        "depth4": "staff/depth4.py",
    }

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
        def show(*marked):
            return {0: [Grid(board.rows(), marked, style="discs", labels=("0123456", []))]}

        board = Board()
        for index, step in enumerate(round.steps):
            if index == 0:
                yield Frame("The opening position.", show(), step=-1)
            if isinstance(step, Tell) and step.name == "notify_drop":
                column, seat = step.data["column"], "XO".index(board.to_move) + 1
                board = board.play(column)
                row = board.cells[column::COLUMNS].count(EMPTY)
                caption = f"{names[seat]} plays column {column}."
                if index < table.rules.opening:
                    caption = f"Column {column} is drawn at random for {names[seat]}."
                yield Frame(caption, show((row, column)), seat, index)
            elif isinstance(step, Tell):
                winner = step.data["winner"]
                lines = [x for x in LINES if all(board.cells[n] == board.winner for n in x)]
                four = [divmod(cell, COLUMNS) for line in lines for cell in line]
                caption = f"{names[winner]} wins." if winner else "It is a draw."
                if winner and board.winner != self.seat_pieces[winner - 1]:
                    caption = f"It is a walkover for {names[winner]}, whose rival was expelled."
                yield Frame(caption, show(*four), winner, index)


@hookimpl
def cutcard_games():
    return [ConnectFour()]
