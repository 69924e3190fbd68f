"""`limits.first_move`, in every kind of seat."""

import pytest

from cutcard import load_league
from engines import agent, host, hosted
from helpers import BURN, league_file, picker, tiny_game, write

LIMITS = {"move": "40ms", "first_move": "300ms"}
SOFT = {"on_timeout": "substitute", "limits": LIMITS}
TWO_PICKS = tiny_game(
    """
    for _ in range(2):
        table.begin_round()
        table.pay(1, (yield Ask(1, "pick", {"round": table.round}, WholeNumber(0, 999), 0)))
    """
)


def twice(ask, before="pass"):
    """An engine that scores 1 for an answer to the first question, and 2 for one to the second."""
    return f"""
        {before}
        score = 0
        for worth in (1, 2):
            try: score += worth * bool({ask})
            except NoAnswer: pass
        return [score]
    """


def test_only_the_first_question_has_it_and_the_player_is_told(arena):
    write(arena.folder, {"tiny.py": TWO_PICKS})
    player = picker("burn(0.1); return int(self.time_left() * 1000)", f"import time\n{BURN}")
    seat = arena.solo(player, game="tiny", plugins=["tiny.py"], rounds=2, limits=LIMITS)
    assert (seat.fault.kind, seat.fault.round) == ("timeout", 2) and 150 < seat.score < 200


@pytest.mark.parametrize(("making", "score"), [(0, 1), (0.1, 1), (0.25, 0)])
def test_a_constructor_and_attributes_share_it_but_do_not_use_it_up(arena, making, score):
    run = twice("one.move()", "one = seats[0].call('agent:Agent'); one.id = one.name")
    player = agent("burn(0.1); return 1", BURN, f"name = 'x'\ndef __init__(self): burn({making})")
    assert host(arena, hosted(run, 1), player, **SOFT)[0].score == score


def test_a_program_that_is_run_for_each_move_has_it_once(arena):
    plugin = hosted(twice("seats[0].run()"), 1, entry="[Program('bot.py', 'python -S bot.py')]")
    bot = f"import time\n{BURN}\nburn(0.1); print(1)"
    assert host(arena, plugin, {"bot.py": bot}, **SOFT)[0].score == 1


def test_a_program_that_reads_lines_has_it_on_top_of_its_start(arena):
    run = twice("seats[0].send(1) or seats[0].read_line()")
    plugin = hosted(run, 1, entry="[Program('bot.py', 'python -S bot.py')]")
    bot = f"import sys, time\n{BURN}\nfor _ in sys.stdin: burn(0.15); print(1)"
    settings = SOFT | {"limits": LIMITS | {"start": "50ms"}}
    assert host(arena, plugin, {"bot.py": bot}, **settings)[0].score == 1


def test_the_matchs_limit_has_room_for_it(tmp_path):
    def league(**limits):
        return load_league(league_file(tmp_path, contestants=["builtin:basic"], limits=limits))

    assert league(first_move=60).terms.limits.match == 90
    [note] = [
        x for x in league(first_move=60, match=40).notes if x.code == "question_outlasts_match"
    ]
    assert note.facts["limit"] == 60
