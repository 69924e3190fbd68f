from pick import PickPlayer

from cutcard.core import Ask, Game, WholeNumber, hookimpl
from cutcard.schedules import Schedule


class Pick(Game):
    name = "pick"
    default_rounds = 2
    player_class = PickPlayer
    handout = "handout"
    builtins = {"fifty": "staff/fifty.py"}

    def play(self, table):
        for _ in range(table.rounds):
            table.begin_round()
            for seat in table.seats:
                picked = yield Ask(seat, "pick", {}, WholeNumber(0, 255), 0)
                table.pay(seat, picked + int(10 * table.random(seat)))

    def forfeit(self, table, won):
        return won


class Pairs(Schedule):
    name = "pairs"

    def tables(self, field):
        return [field.players[:2], field.players[2:]]


@hookimpl
def cutcard_games():
    return [Pick()]


@hookimpl
def cutcard_schedules():
    return [Pairs()]
