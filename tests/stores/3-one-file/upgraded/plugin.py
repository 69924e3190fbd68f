from dataclasses import dataclass

from dilemma import DilemmaPlayer
from payoffs import PAYOFFS

from cutcard.core import Ask, Game, OneOf, Tell, hookimpl


class Dilemma(Game):
    name = "dilemma"
    default_rounds = 8
    player_class = DilemmaPlayer
    handout, entry = "handout", "my_player.py"
    builtins = {"tit_for_tat": "staff/tit_for_tat.py", "greedy": "staff/greedy.py"}

    @dataclass(frozen=True)
    class Rules:
        bonus: int = 0

    def play(self, table):
        legal = OneOf("cooperate", "defect")
        for _ in range(table.rounds):
            table.begin_round()
            choices = {}
            for seat in table.seats:
                choices[seat] = yield Ask(seat, "choose", {}, legal, safe_move="cooperate")
            for seat, other in [(1, 2), (2, 1)]:
                table.pay(seat, PAYOFFS[choices[seat], choices[other]] + table.rules.bonus)
                yield Tell("notify_choice", {"choice": choices[other]}, to=seat)

    def forfeit(self, table, won):
        return won


@hookimpl
def cutcard_games():
    return [Dilemma()]
