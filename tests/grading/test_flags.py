"""What was guessed on the way to a mark is flagged, until the teacher has dealt with it."""

import pytest

from courses import WEAK, course, grade
from cutcard.games.blackjack import Blackjack
from cutcard.runtimes.starters import starters
from helpers import notebook, player

pytestmark = pytest.mark.slow

LOADS = {"criteria": [{"points": 10, "test": "loads"}]}


def small(folder, work, grading=(), **settings):
    return course(folder, work, grading=LOADS | dict(grading), deals=2, rounds=2, **settings)


def test_each_guess_is_flagged_and_a_certain_repair_is_not(tmp_path):
    work = {
        "starter/my_player.py": starters(Blackjack())["my_player.py"],
        "starter/ideas.py": "def hit(total): return total < 17",
        "two/old.py": WEAK,
        "two/new.ipynb": notebook(player("def hit_me(self, view): return False")),
        "dropped.ipynb": notebook("!wget table.txt", "open('table.txt')", WEAK),
        "harmless.ipynb": notebook("!wget table.txt", player()),
        "certain.ipynb": notebook("%pip install numpy", player("x = 1")),
        "lacking.py": player(before="import not_installed_here"),
    }
    grades = grade(small(tmp_path, work))[1]
    words = {
        "starter": "unchanged starter",
        "two": "another player",
        "dropped": "lines of its notebook",
        "lacking": "install it and use --again lacking",
    }
    assert {id_ for id_ in grades if grades[id_].urgent} == words.keys()
    assert all(words[id_] in grades[id_].urgent[0] for id_ in words)
    assert words["dropped"] in grades["harmless"].flags[0] and not grades["certain"].flags


def test_a_build_that_this_machine_may_have_cut_short_is_flagged(tmp_path):
    scripts = {"slow": "sleep 5", "killed": "kill -9 $$", "wrong": "exit 1"}
    work = {f"{id_}/make.sh": script for id_, script in scripts.items()}
    recipe = {"build": ["sh", "make.sh"], "command": ["./bot"], "limits": {"build": "0.2s"}}
    grades = grade(small(tmp_path, work, **recipe))[1]
    assert [each.points for each in grades.values()] == [0, 0, 0]
    assert [id_ for id_ in grades if "cut short" in str(grades[id_].urgent)] == ["killed", "slow"]
