from cutcard.core import hookimpl
from cutcard.hosting import HostedGame


class Sums(HostedGame):
    name = "sums"
    handout, entry = "handout", "agent.py"
    min_seats = max_seats = 1
    worst, best = 0, 256

    def run(self, table, seats):
        return [1 + seats[0].call("agent:number")]


@hookimpl
def cutcard_games():
    return [Sums()]
