"""The rules of the game. Students get this file and handout/, but not staff/.

Stones is here to be replaced. Two players take turns to take stones from a pile, and whoever takes
the last one wins. To make it your own game, follow the numbered comments.
"""

from dataclasses import dataclass

from stones import StonesPlayer  # from handout/

from cutcard.core import EVERYONE, Ask, Frame, Game, Grid, Move, Tell, WholeNumber, hookimpl


class Stones(Game):
    # 1. Name your game, here and after `game:` in league.yaml.
    name = "stones"
    summary = "Take the last stone from the pile"
    min_seats = max_seats = 2
    default_rounds = 1  # how many times the game is played in one match
    default_scoring = "wins"

    # 2. Give this class, in handout/stones.py, a method for each question and each event below.
    player_class = StonesPlayer
    handout, entry = "handout", "my_player.py"  # the public folder, and what students replace in it

    # 3. List your own players. A league file calls this first one builtin:random. Rewrite them for
    # your game, and the starter and the players in students/ too.
    builtins = {"random": "staff/at_random.py", "perfect": "staff/perfect.py"}

    # 4. List the options that a league file may set, as in `rules: {most: 4}`. Change
    # `variants` in test_game.py to match.
    @dataclass(frozen=True)
    class Rules:
        most: int = 3  # stones that may be taken in one turn

    def check(self, setup):
        if setup.rules["most"] < 1:
            yield "most", "must be at least 1"

    # 5. Write the rules. cutcard looks after the clock, crashes and illegal answers.
    def play(self, table):
        for _ in range(table.rounds):
            table.begin_round()
            # Draw only with table.random or table.shuffled, so that everyone gets the same deals.
            stones = 15 + int(table.random("pile") * 15)
            seat = 1  # seats are numbered from 1
            while True:
                most = min(table.rules.most, stones)
                # Ask calls a player's method, and always gives you a legal answer. If the player
                # has been expelled, that answer is the safe move.
                view = {"stones": stones, "most": most}
                taken = yield Ask(seat, "take", view, WholeNumber(1, most), safe_move=1)
                # Tell calls a method that needs no answer.
                yield Tell("notify_taken", {"seat": seat, "taken": taken}, EVERYONE)
                stones -= taken
                if stones == 0:
                    break
                seat = 2 if seat == 1 else 1
            table.pay(seat, 1)  # adds to the winner's score

    # 6. Draw a round for the replay. Without this method, each step is shown as text.
    def picture(self, table, round, names):
        for index, step in enumerate(round.steps):
            if isinstance(step, Move):
                seat, before = step.ask.seat, step.ask.view["stones"]
                left = before - step.answer
                pile = ("O" * left).ljust(30, ".")
                grid = Grid([pile[:10], pile[10:20], pile[20:]], style="felt")
                caption = f"{names[seat]} takes {step.answer} of {before}, and leaves {left}."
                yield Frame(caption, {0: [grid]}, seat, index)

    # 7. Give the score of an expelled player, who has `won` so far. Make it the worst that could
    # still happen, so that crashing never pays. Here that is to win nothing more.
    def forfeit(self, table, won):
        return won


@hookimpl
def cutcard_games():
    return [Stones()]
