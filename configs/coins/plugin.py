"""Joins a course's own Java engine to cutcard. To host yours, follow the numbered comments."""

from cutcard.core import hookimpl
from cutcard.hosting import HostedGame


class Coins(HostedGame):
    # 1. Put your engine in handout/, unchanged, and say how to compile it there.
    handout, entry = "handout", "MyAgent.java"  # `entry` is what students replace in it
    build = "javac -d classes coins/*.java"

    # 2. Name your game, here and after `game:` in league.yaml.
    name = "coins"

    # 3. List your own players. A league file calls this first one builtin:random.
    builtins = {"random": "staff/AtRandom.java", "greedy": "staff/Greedy.java"}

    # 4. List the classes that players answer with, and what the engine throws for a bad move.
    returns = ["coins.Move"]
    illegal = ["coins.IllegalMoveException"]

    # 5. Play one round, and give a score for each seat. The engine loads each class by its name,
    # and what it calls there reaches the student's own Agent, in the sandbox.
    def run(self, table, seats):
        agents = [seat.java_class("coins.Agent") for seat in seats]
        printed = table.run(["java", "-cp", "classes", "coins.Game", *agents])
        first, second = map(int, printed.split()[-2:])
        lead = (first > second) - (first < second)
        return [lead, -lead]


@hookimpl
def cutcard_games():
    return [Coins()]
