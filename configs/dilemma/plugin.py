"""The iterated prisoner's dilemma. Students get this file and handout/, but not staff/."""

from dataclasses import dataclass

from dilemma import DilemmaPlayer  # from handout/

from cutcard.core import Ask, Game, OneOf, Tell, hookimpl


class Dilemma(Game):
    name = "dilemma"
    summary = "Cooperate or defect, again and again"
    min_seats = max_seats = 2
    default_rounds = 20
    player_class = DilemmaPlayer
    handout = "handout"
    builtins = {"tit_for_tat": "staff/tit_for_tat.py", "defector": "staff/defector.py"}

    @dataclass(frozen=True)
    class Rules:
        temptation: int = 5

    def play(self, table):
        payoffs = {
            ("cooperate", "cooperate"): 3,
            ("cooperate", "defect"): 0,
            ("defect", "cooperate"): table.rules.temptation,
            ("defect", "defect"): 1,
        }
        legal = OneOf("cooperate", "defect")
        for rounds_left in range(table.rounds, 0, -1):
            table.begin_round()
            choices = {}
            for seat in table.seats:
                view = {"rounds_left": rounds_left}
                choices[seat] = yield Ask(seat, "choose", view, legal, safe_move="cooperate")
            for seat, other in [(1, 2), (2, 1)]:
                table.pay(seat, payoffs[choices[seat], choices[other]])
                yield Tell("notify_choice", {"choice": choices[other]}, to=seat)

    def forfeit(self, table, won):
        return won  # the worst that can still happen is to gain nothing more

    def check(self, setup):
        if setup.rules["temptation"] <= 3:
            yield "temptation", "must be above 3, or there is no dilemma"


@hookimpl
def cutcard_games():
    return [Dilemma()]
