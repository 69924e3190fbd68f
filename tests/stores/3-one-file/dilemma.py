from dataclasses import dataclass

from payoffs import PAYOFFS

from cutcard.core import Ask, Game, OneOf, Tell, hookimpl
from cutcard.sdk import Player


class DilemmaPlayer(Player):
    def choose(self, view):
        return "cooperate"

    def notify_choice(self, choice):
        pass


class TitForTat(DilemmaPlayer):
    last = "cooperate"

    def choose(self, view):
        return self.last

    def notify_choice(self, choice):
        self.last = choice


class Greedy(DilemmaPlayer):
    def choose(self, view):
        return max(PAYOFFS, key=PAYOFFS.get)[0]


class Dilemma(Game):
    name = "dilemma"
    default_rounds = 8
    player_class = DilemmaPlayer
    shared_modules = ["payoffs"]
    later_rules = ["bonus"]
    builtins = {"tit_for_tat": TitForTat, "greedy": Greedy}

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
