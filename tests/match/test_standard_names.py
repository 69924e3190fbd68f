"""A file that is named like a standard module never breaks the code of ours that runs beside it."""

import sys

import pytest

from engines import host, hosted
from helpers import notebook

NAMES = sorted(
    x for x in sys.stdlib_module_names if x[0] != "_" and x not in sys.builtin_module_names
)
FILES = {f"{name}.py": "class Fifo: pass\n" for name in NAMES}
SOFT = {"on_timeout": "substitute", "on_exception": "substitute", "limits": {"move": "50ms"}}
RUN = """
    one, score = seats[0].call('agent:Agent'), 0
    for turn in (1, 2, 4):
        try: score += one.move(turn, {"a": [1.5, b"", {2}]})
        except NoAnswer: pass
    return [score]
"""
AGENT = """
from cutcard.sdk import propose
from queue import Fifo

class Agent:
    def move(self, turn, given):
        if turn == 1: return given["é"] + given[0]
        propose(turn)
        while turn == 2: pass
        return turn
"""


def game(run):
    return hosted(run, 1).replace("import copy, os, random, sys, time\n", "")


@pytest.mark.parametrize("owner", ["student", "handout"])
def test_a_player_is_cut_off_and_its_error_is_shown(arena, owner):
    work, handout = (FILES, {}) if owner == "student" else ({}, FILES)
    plugin = game(RUN)
    settings = SOFT | {"imports": {"deny": ["numpy"]}}
    [seat] = host(arena, plugin, work | {"agent.py": AGENT}, handout=handout, **settings)
    assert (seat.fault, seat.score) == (None, 6)
    assert "KeyError" in seat.substitutions.first.detail
    assert "agent.py" in seat.substitutions.first.detail


def test_a_notebook_may_await(arena):
    cells = "async def one(): return 1\nnumber = await one()", "def pick(): return number"
    plugin = game("return [seats[0].call('agent:pick')]")
    [seat] = host(arena, plugin, {"agent.ipynb": notebook(*cells)}, handout=FILES)
    assert (seat.fault, seat.score) == (None, 1)


def test_a_program_is_held_to_the_rules_on_imports(arena):
    plugin = hosted("return [int(seats[0].run())]", 1, entry="[Program('bot.py', 'python bot.py')]")
    work = FILES | {"bot.py": "from queue import Fifo\nprint(1)"}
    [seat] = host(arena, plugin, work, imports={"deny": ["numpy"]})
    assert (seat.fault, seat.score) == (None, 1)
