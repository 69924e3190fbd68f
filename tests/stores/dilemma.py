"""The iterated prisoner's dilemma: a whole game, with its base class, in one local file."""

from dataclasses import dataclass

from cutcard.core import Ask, Game, OneOf, Tell, hookimpl
from cutcard.sdk import Player


class DilemmaPlayer(Player):
    """What students extend: a method for each question and each event."""

    def choose(self, view):
        """Answer "cooperate" or "defect". `view.rounds_left` counts this round too."""
        return "cooperate"

    def notify_choice(self, choice):
        """What the other player chose in the round just played."""


class TitForTat(DilemmaPlayer):
    last = "cooperate"

    def choose(self, view):
        return self.last

    def notify_choice(self, choice):
        self.last = choice


class Defector(DilemmaPlayer):
    def choose(self, view):
        return "defect"


class Dilemma(Game):
    name = "dilemma"
    summary = "Cooperate or defect, again and again"
    min_seats = max_seats = 2
    default_rounds = 20
    player_class = DilemmaPlayer
    builtins = {"tit_for_tat": TitForTat, "defector": Defector}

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
