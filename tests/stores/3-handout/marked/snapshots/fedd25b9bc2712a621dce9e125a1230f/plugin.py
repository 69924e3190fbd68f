from dataclasses import dataclass

from stones import StonesPlayer

from cutcard.core import EVERYONE, Ask, Game, Tell, WholeNumber, hookimpl


class Stones(Game):
    name = "stones"
    summary = "Take the last stone from the pile"
    min_seats = max_seats = 2
    default_rounds = 1
    default_scoring = "wins"

    player_class = StonesPlayer
    handout, entry = "handout", "my_player.py"

    builtins = {"random": "staff/at_random.py"}

    @dataclass(frozen=True)
    class Rules:
        most: int = 3

    def check(self, setup):
        if setup.rules["most"] < 1:
            yield "most", "must be at least 1"

    def play(self, table):
        for _ in range(table.rounds):
            table.begin_round()
            stones = 15 + int(table.random("pile") * 15)
            seat = 1
            while True:
                most = min(table.rules.most, stones)
                view = {"stones": stones, "most": most}
                taken = yield Ask(seat, "take", view, WholeNumber(1, most), safe_move=1)
                yield Tell("notify_taken", {"seat": seat, "taken": taken}, EVERYONE)
                stones -= taken
                if stones == 0:
                    break
                seat = 2 if seat == 1 else 1
            table.pay(seat, 1)

    def forfeit(self, table, won):
        return won


@hookimpl
def cutcard_games():
    return [Stones()]
