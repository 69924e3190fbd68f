import random

from cutcard.core import hookimpl
from cutcard.hosting import HostedGame, Program


class Higher(HostedGame):
    name = "higher"
    handout = "handout"
    entry = [
        Program("player.py", "python player.py"),
        Program("player.c", "./player", build="cc -s -o player player.c"),
    ]
    builtins = {"middle": "staff/middle"}
    worst, best = -255, 255

    def run(self, table, seats):
        numbers = []
        for seat in seats:
            answer = seat.run(stdin=f"{random.randrange(256)}\n").strip()
            if not answer.isdecimal() or int(answer) > 255:
                seat.expel("print a number from 0 to 255")
            numbers.append(int(answer))
        table.show(numbers)
        return [numbers[0] - numbers[1], numbers[1] - numbers[0]]


@hookimpl
def cutcard_games():
    return [Higher()]
