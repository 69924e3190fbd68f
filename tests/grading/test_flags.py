"""What was guessed on the way to a mark is flagged, until the teacher has dealt with it."""

import pytest

from classes import strategy
from courses import WEAK, course, grade
from cutcard import ConfigError
from cutcard.games.blackjack import Blackjack
from cutcard.programs.game_files import starters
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
        "lacking": "install it",
    }
    assert {id_ for id_ in grades if grades[id_].urgent} == words.keys()
    assert all(words[id_] in grades[id_].urgent[0] for id_ in words)
    assert {id_ for id_ in grades if grades[id_].status == "held"} == words.keys()
    assert not grades["harmless"].flags and not grades["certain"].flags


def test_a_build_that_this_machine_may_have_cut_short_is_flagged(tmp_path):
    scripts = {"slow": "sleep 5", "killed": "kill -9 $$", "wrong": "exit 1"}
    work = {f"{id_}/make.sh": script for id_, script in scripts.items()}
    recipe = {"build": ["sh", "make.sh"], "command": ["./bot"], "limits": {"build": "0.2s"}}
    grades = grade(small(tmp_path, work, **recipe))[1]
    assert [each.points for each in grades.values()] == [None, None, 0]
    assert [id_ for id_ in grades if "cut short" in str(grades[id_].urgent)] == ["killed", "slow"]


def test_reviewed_settles_only_the_flags_that_were_shown_for_that_work(tmp_path):
    def flagged(work, *reviewed):
        sheet, grades = grade(small(tmp_path, work, {"reviewed": list(reviewed)}))
        assert all(each.points == 10 and each.flags == each.urgent for each in grades.values())
        return [id_ for id_ in grades if grades[id_].urgent], " ".join(sheet.warnings)

    pair = dict.fromkeys(["a.py", "b.py"], strategy(1, 4))
    assert flagged(pair)[0] == ["a", "b"]
    assert flagged({}, "a", "B") == ([], "")
    # The words of the flag are the same, but the work is not.
    ids, warnings = flagged(dict.fromkeys(pair, strategy(2, 4)), "a")
    assert ids == ["a", "b"] and "`reviewed` lists a, but" in warnings
    assert flagged({}, "a", "b")[0] == ["a"]
    assert flagged({"c.py": strategy(2, 4)}, "b")[0] == ["a", "b", "c"]
    with pytest.raises(ConfigError, match=r"grading\.reviewed: nobody is not one student's id"):
        flagged({}, "nobody")


def test_a_team_is_reviewed_by_name_once_its_flags_have_been_shown(tmp_path):
    files = {"teams.csv": "id,team\na,Red\nb,Red\nc,Blue"}
    work = dict.fromkeys(["a.py", "c.py"], strategy(1, 4))
    for reviewed, flagged in [(["red"], "abc"), ([], "abc"), (["red"], "c")]:
        grades = grade(
            small(tmp_path, work, {"reviewed": reviewed}, files=files, teams="teams.csv")
        )[1]
        assert {id_ for id_ in grades if grades[id_].urgent} == set(flagged)
