from engine import IllegalMove, Match, Move  # the course's, in handout/, unchanged

from cutcard.core import Grid, hookimpl
from cutcard.hosting import HostedGame


class Crossing(HostedGame):
    name = "crossing"
    handout, entry = "handout", "agent.py"
    builtins = {"random": "staff/at_random.py", "careful": "staff/careful.py"}
    returns = [Move]
    illegal = (IllegalMove,)
    seat_pieces = ("R", "B")

    def run(self, table, seats):
        red, blue = seats[0].call("agent:Agent", "R"), seats[1].call("agent:Agent", "B")
        winner = Match(red, blue, watch=lambda b: table.show(Grid(b.rows, style="squares"))).play()
        return [1, -1] if winner == "R" else [-1, 1]


@hookimpl
def cutcard_games():
    return [Crossing()]
