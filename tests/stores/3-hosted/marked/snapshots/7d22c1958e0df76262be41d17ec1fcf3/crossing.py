from engine import IllegalMove, Match, Move

from cutcard.core import Grid, hookimpl
from cutcard.hosting import HostedGame, NoAnswer


class Forgiven:
    def __init__(self, seat, colour):
        self.agent, self.colour = seat.call("agent:Agent", colour), colour

    def choose(self, board):
        try:
            return self.agent.choose(board)
        except NoAnswer:
            return board.moves(self.colour)[0]


class Crossing(HostedGame):
    name = "crossing"
    handout, entry = "handout", "agent.py"
    builtins = {"random": "staff/at_random.py"}
    roles = ("red", "blue")
    returns = [Move]
    illegal = (IllegalMove,)

    def run(self, table, seats):
        red, blue = Forgiven(seats[0], "R"), Forgiven(seats[1], "B")
        winner = Match(red, blue, watch=lambda b: table.show(Grid(b.rows, style="squares"))).play()
        print("The winner is", winner)
        return [1, -1] if winner == "R" else [-1, 1]


@hookimpl
def cutcard_games():
    return [Crossing()]
