"""A notebook that cannot run whole plays its definitions, and is held if it may need the rest."""

from types import ModuleType

import pytest

from courses import grade
from cutcard.sdk._notebook import CELL_MARK
from cutcard.sdk._rehearsal import _run_apart
from cutcard.store.store import Store
from engines import hosted, hosted_league
from helpers import notebook, run

THINK = "def think():\n    return 10"
LONG = "print(sum(think() for _ in range(10**9)))"
LEARNS = "def think(): return Q[0]\ndef train(): Q[0] += 1"
TRAINS = "for _ in range(10): train()"


def apart(cells, briefly=True, modules=()):
    text = "".join(f"{CELL_MARK}{number}\n{cell}\n" for number, cell in enumerate(cells, 1))
    return _run_apart(text, ModuleType("work"), briefly, set(modules))


@pytest.mark.parametrize(
    "cells",
    [
        [THINK, LONG],
        [THINK, "scores = [think() for _ in range(10**9)]", "print(max(scores))"],
        ["def think():\n    i = 10\n    return i", "for i in range(10**9): think()"],
        ["import math\nDEPTH = 10", "def think(): return math.floor(DEPTH)", LONG],
        ["TABLE = [[10]]", "def think(): return TABLE[0][0]", LONG],
        ["Q = [10]", LEARNS, "import no_such as plt\nplt.show()"],
        ["x = (", THINK],
    ],
)
def test_what_cannot_have_changed_the_player_is_left_out_without_doubt(cells):
    report, names = apart(cells), {}
    exec(report["text"], names)
    assert report["is_sure"] and report["left_out"] and names["think"]() == 10


@pytest.mark.parametrize(
    "cells",
    [
        ["Q = [0]", LEARNS, TRAINS],
        ["Q = [[0]]\ndef think(): return Q[0][0]\ndef train():\n  row = Q[0]\n  row[0] += 1", TRAINS],
        ["def train(): return 10\ndef think(): return BEST", "BEST = train()"],
        ["N = 0\ndef think(): return N\ndef train():\n  global N\n  N += 1", TRAINS],
        ["class A:\n  q = {}\n  def train(self): self.q[0] = 1", "A().train()"],
        ["class A: depth = 1", "A.depth = max(range(10**9))"],
        ["def think(): return int(open('q').read())", "print(10, file=open('q', 'w'))"],
        ["from string import *", THINK, TRAINS],  # as if that module were the student's
        ["import no_such\ndef think(): return no_such.best()"],
        [THINK, "def think():\n  return ("],
    ],
)  # fmt: skip
def test_what_may_have_trained_or_defined_the_player_leaves_doubt(cells):
    assert not apart(cells, modules=["string"])["is_sure"]


def test_lines_keep_their_numbers_and_settings_stay():
    cell = "import sys\nprint(\n1); x = 2\nsys.getrecursionlimit()\n\ndef think(): 0"
    kept = "import sys\n\n\nsys.getrecursionlimit()\n\ndef think(): 0"
    assert apart([cell])["text"] == f"{CELL_MARK}1\n{kept}\n"


@pytest.mark.slow
def test_a_class_of_notebooks_is_tried_once_and_marked(tmp_path):
    students = {
        "slow.ipynb": notebook(THINK, LONG),
        "plots.ipynb": notebook("Q = [0]", LEARNS, TRAINS, "import no_such as plt\nplt.show()"),
        "untrained.ipynb": notebook("Q = [0]", LEARNS, "while True: train()"),
        "whole.ipynb": notebook("Q = [0]", LEARNS, TRAINS),
        # Exactly one of these passes its trial, and then fails in some matches.
        "high.ipynb": notebook(THINK, "import random\nassert random.random() > 0.5"),
        "low.ipynb": notebook(THINK, "import random\nassert random.random() < 0.5"),
    }
    plugin = hosted("return [seats[0].call('agent:think')]", 1, "worst, best = 0, 10")
    score = {"name": "S", "points": 10, "test": "score", "zero_at": 0, "full_at": 10}
    settings = {"schedule": "gauntlet", "deals": 6, "limits": {"start": "300ms"}}
    starter = {"agent.py": "def think(): return 0"}
    file = hosted_league(
        tmp_path, plugin, students, starter, grading={"criteria": [score]}, **settings
    )
    found = {
        id_: [note.code for note in each.notes if note.holds] or each.points
        for id_, each in grade(file)[1].items()
    }
    by_chance = [found.pop("high"), found.pop("low")]
    assert 10 in by_chance and ["unsteady_notebook"] in by_chance
    assert found == {"slow": 10, "plots": 10, "whole": 10, "untrained": ["half_run"]}
    with Store(tmp_path / "results/league") as store:
        parts = {
            id_: [x.facts["parts"] for x in each.notes if "parts" in x.facts]
            for id_, each in store.entrants().items()
        }
    assert (parts["slow"], parts["whole"]) == ([["an experiment in cell 3"]], [])
    assert run(file)[1] == 0
