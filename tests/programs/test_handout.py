"""A game whose public files are a folder, from a download of submissions to marks and a kit."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from cutcard import ConfigError, load_league
from cutcard.programs.snapshots import read_tree
from helpers import by_id, cutcard, cutcard_json, league_file, notebook, run, write, zipped

PLUGIN = """
from cutcard.core import Ask, Game, WholeNumber, hookimpl
from game import Base, pay

class Pick(Game):
    name, min_seats, max_seats, default_rounds = "pick", 1, 2, 1
    handout, entry = "handout", "agents/my_agent.py"
    player_class = Base
    builtins = {"easy": "staff/easy.py", "hard": "staff/hard"}
    def play(self, table):
        table.begin_round()
        for seat in table.seats:
            table.pay(seat, pay((yield Ask(seat, "pick", {}, WholeNumber(0, 99), 0))))
    def forfeit(self, table, won): return -1

@hookimpl
def cutcard_games(): return [Pick()]
"""
GAME = """
from pathlib import Path
from cutcard.sdk import Player
class Base(Player):
    def pick(self): return 0
def pay(number):
    import util
    return util.TIMES * number + int(Path(__file__).with_name("bonus.txt").read_text())
"""


def agent(code, before=""):
    return (
        f"from game import Base\n{before}\nclass Mine(Base):\n    def pick(self): return {code}\n"
    )


STARTER = agent(1)
COURSE = {
    "pick.py": PLUGIN,
    "handout/game.py": GAME,
    "handout/util.py": "TIMES = 1\n",
    "handout/bonus.txt": "0",
    "handout/agents/my_agent.py": STARTER,
    "staff/easy.py": agent("EASY", "from levels import EASY"),
    "staff/levels.py": "EASY = 2",
    "staff/hard/my_agent.py": agent("BEST", "from book import BEST  # STAFF-ONLY"),
    "staff/hard/book.py": "BEST = 9  # STAFF-ONLY",
    "staff/notes.txt": "STAFF-ONLY",
}


def course(folder, work=None, files=None, **settings):
    defaults = {"game": "pick", "plugins": ["pick.py"], "rounds": None, "seats": 1}
    defaults |= {"schedule": "gauntlet", "submissions": "in"}
    work = {f"in/{name}": text for name, text in (work or {"a.py": agent(3)}).items()}
    return league_file(folder, COURSE | work | (files or {}), **defaults | settings)


def test_a_submission_is_laid_over_the_handout(tmp_path):
    whole = {name: text for name, text in COURSE.items() if name.startswith("handout/")}
    work = {
        "deep.zip": zipped({"hw/x/my_agent.py": agent("N", "from n import N"), "hw/x/n.py": "N=4"}),
        "renamed.py": agent(5),
        "case/My_Agent.py": agent("int(open('bonus.txt').read()) + 6"),
        "mirror.zip": zipped(
            whole
            | {
                "handout/agents/my_agent.py": agent(
                    "util.TIMES * N", "import util; from n import N"
                )
            }
            | {"handout/util.py": "TIMES = 9", "handout/n.py": "N = 7"}
        ),
        "beside.zip": zipped(whole | {"better.py": agent(8)}),
        "untouched.zip": zipped(whole),
        "old/my_agent.py": agent(10),
        "old/backup/my_agent.py": agent(11),
        "notebook.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": agent(12)}]}),
        "none/notes.txt": "soon",
        "none/util.py": "TIMES = 2",
        "two/a.py": agent(3),
        "two/b.py": agent(2),
        "twice/a/my_agent.py": agent(13),
        "twice/b/my_agent.py": agent(14),
        "chosen/a/my_agent.py": agent(13),
        "chosen/b/my_agent.py": agent(14),
    }
    chosen = [{"id": "chosen", "player": "b/my_agent.py"}, "builtin:easy", "builtin:hard"]
    rows = by_id(run(course(tmp_path, work, contestants=chosen))[0])
    assert {id_: row.score for id_, row in rows.items() if not row.faults} == {
        "deep": 4,
        "renamed": 5,
        "case": 6,
        "mirror": 7,
        "beside": 8,
        "untouched": 1,
        "old": 10,
        "notebook": 12,
        "chosen": 14,
        "easy": 2,
        "hard": 9,
    }
    assert "took renamed.py as agents/my_agent.py" in rows["renamed"].repairs
    assert [x for x in rows["mirror"].repairs if "changed" in x] == [
        "used the handout's util.py in place of a changed copy"
    ]
    assert "it has no agents/my_agent.py" in rows["none"].faults[0].detail
    assert "a.py, b.py" in rows["two"].faults[0].detail
    assert "several versions" in rows["twice"].faults[0].detail


def test_an_entry_may_be_handed_in_as_a_notebook(tmp_path):
    tutorial = notebook(agent(2))
    work = {
        "helper/work.ipynb": notebook("%time from n import N", agent("N")),
        "helper/n.py": "N = 3",
        "starter/my_agent.py": f"# Homework 6\n{STARTER}",
        "starter/work.ipynb": notebook("x = 1", "from __future__ import annotations", agent(4)),
        "starter/tutorial.ipynb": tutorial.replace('"cell_type"', '"outputs": [], "cell_type"'),
        "writes/my_agent.py": STARTER,
        "writes/work.ipynb": notebook(f"%%writefile my_agent.py\n{agent(5)}", "import my_agent"),
        "script/mine.py": agent(6),
        "script/plots.ipynb": notebook("from mine import Mine"),
        "rewritten/mine.py": agent(9),
        "rewritten/old.ipynb": notebook(f"%%writefile mine.py\n{agent(1)}"),
        "named/my_agent.ipynb": notebook(agent(7)),
        "named/draft.ipynb": notebook(agent(1)),
        "saved/my_agent.py": f"get_ipython().system('ls')\n{agent(8)}",
        "fault.ipynb": notebook("x = 1", agent("1 / 0")),
    }
    rows = by_id(run(course(tmp_path, work, {"handout/tutorial.ipynb": tutorial}))[0])
    assert 'my_agent.py, cell 3", line 4' in rows.pop("fault").faults[0].detail
    scores = {"helper": 3, "starter": 4, "writes": 5, "script": 6, "named": 7, "saved": 8}
    assert {id_: row.score for id_, row in rows.items()} == scores | {"rewritten": 9}
    assert "passed over old.ipynb" in rows["rewritten"].repairs[0]


def test_a_player_reads_no_staff_file(tmp_path):
    peeks = ["'staff/hard/book.py'", "'../staff/notes.txt'", repr(str(tmp_path / "pick.py"))]
    work = {f"p{n}.py": agent(f"len(open({path}).read(5))") for n, path in enumerate(peeks)}
    work["p3.py"] = agent("9", "import book")
    rows = run(course(tmp_path, work, seats=2, opponents=["builtin:hard"]))[0].standings
    assert [row.expelled for row in rows] == [2, 2, 2, 2]


def test_its_content_counts_in_ids_and_stored_matches_keep_their_own(tmp_path):
    file, said = course(tmp_path / "course"), []
    assert run(file)[0].standings[0].score == 3 and run(file)[1] == 0
    match = cutcard("replay", file).stdout.split()[0]
    write(file.parent, {"handout/bonus.txt": "100"})
    standings, played = run(file, warn=said.append)
    assert (standings.standings[0].score, played) == (103, 1) and "played again" in said[0]
    assert read_tree(file.parent / "handout").keys() == {"game.py", "util.py", "bonus.txt"} | {
        "agents/my_agent.py"
    }
    moved = shutil.move(file.parent / "results/league", tmp_path / "moved")
    shutil.rmtree(file.parent)
    assert "+3" in cutcard("replay", moved, match).stdout


def test_its_modules_clash_with_nobodys(tmp_path):
    own = {"handout/util.py": "from queue import N\nfrom yaml import M\nTIMES = N * M"}
    own |= {"handout/queue.py": "N = 2", "handout/yaml.py": "M = 5", "handout/random.py": "R = 4"}
    one = load_league(course(tmp_path / "1", {"a.py": agent("R", "from random import R")}, own))
    two = load_league(course(tmp_path / "2"))
    games = [each.game for each in (one, two)]
    assert [game.player_class.__module__ for game in games] == ["game", "game"]
    assert [game.play.__globals__["pay"](1) for game in games * 2] == [10, 1, 10, 1]
    assert hasattr(sys.modules["queue"], "Queue") and hasattr(sys.modules["yaml"], "dump")
    assert run(one.file)[0].standings[0].score == 40


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"handout", "agents', '"gone", "agents', "handout is missing"),
        ('"handout", "agents', '".", "agents', "a folder beside the plugin"),
        ("agents/my_agent.py", "../staff/easy.py", "lies outside the handout"),
        ("agents/my_agent.py", "agent.py", "agent.py, is not in"),
        ("staff/easy.py", "handout/util.py", "easy lies in the handout"),
        ("staff/easy.py", "staff/gone.py", "there is no .*gone.py"),
        ("staff/easy.py", "staff/notes.txt", "notes.txt cannot play"),
    ],
)
def test_a_bad_assignment_is_refused_before_any_match(tmp_path, old, new, words):
    file = course(
        tmp_path, files={"pick.py": PLUGIN.replace(old, new)}, contestants=["builtin:easy"]
    )
    with pytest.raises(ConfigError, match=words):
        run(file)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda x: (x / "key").symlink_to("../staff/notes.txt"), "leads out of its handout"),
        (lambda x: (x / "key").symlink_to("../staff"), "leads out of its handout"),
        (lambda x: (x / "agents/up").symlink_to(".."), "a folder that holds it"),
        (lambda x: (x / "big").open("wb").truncate(33 * 2**20), "past the limit of 32 MB"),
        (lambda x: write(x, {"cutcard.py": ""}), "would hide the real one"),
    ],
    ids=range(5),
)
def test_a_bad_handout_is_refused(tmp_path, spoil, words):
    file = course(tmp_path)
    spoil(tmp_path / "handout")
    with pytest.raises(ConfigError, match=words):
        load_league(file)


@pytest.mark.parametrize(
    "settings",
    [
        {"seats": 2, "opponents": ["handout/util.py"]},
        {"submissions": "handout/agents"},
        {"roster": "handout/bonus.txt"},
    ],
)
def test_nothing_private_may_lie_in_it(tmp_path, settings):
    with pytest.raises(ConfigError, match="lies in the handout"):
        load_league(course(tmp_path, **settings))


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"pick.py": PLUGIN.replace('"staff/hard"', "type('H', (Base,), {})")}, "builtin:hard"),
        ({"pick.py": "import answers\n" + PLUGIN, "answers.py": ""}, "would need answers.py"),
        ({"pick.py": PLUGIN.replace("staff/hard", "staff/levels.py")}, "would give away hard"),
    ],
    ids=range(3),
)
def test_the_kit_is_refused_rather_than_leak(tmp_path, files, words):
    file = course(tmp_path, files=files, practice_opponents=["builtin:easy"])
    assert words in cutcard("kit", file, tmp_path / "kit", status=2).stderr
    assert not (tmp_path / "kit").exists()


GRADED = {
    "seats": 2,
    "deals": 2,
    "opponents": ["builtin:easy", "builtin:hard"],
    "grading": {
        "criteria": [
            {"name": name, "points": 5, "test": "win_rate", "against": f"builtin:{name}"}
            for name in ("easy", "hard")
        ]
    },
}


@pytest.mark.slow
def test_from_a_kit_without_staff_files_to_marks(tmp_path):
    file = course(tmp_path / "course", practice_opponents=["builtin:easy"], **GRADED)
    cutcard("kit", file, kit := tmp_path / "kit")
    files = read_tree(kit)
    with zipfile.ZipFile(next(kit.glob("*.whl"))) as wheel:
        inside = b"".join(map(wheel.read, wheel.namelist()))
    assert b"STAFF-ONLY" not in inside + b"".join(files.values())
    assert files["handout/agents/my_agent.py"].decode() == STARTER

    write(kit, {"handout/agents/my_agent.py": agent(5), "handout/bonus.txt": "oops"})
    assert "no faults" in cutcard("check", "practice.yaml", "handout", cwd=kit).stdout
    assert "+5" in cutcard("play", "practice.yaml", "handout/agents/my_agent.py", cwd=kit).stdout
    debugged = cutcard("play", "practice.yaml", "handout/agents/my_agent.py", "--debug", cwd=kit)
    assert "+5" in debugged.stdout
    assert "Practice mark: 5 of the 5 points" in cutcard("grade", "practice.yaml", cwd=kit).stdout

    write(file.parent, {"in/kit.zip": zipped(read_tree(kit)), "in/best.py": agent(10)})
    marks = {each["id"]: each["points"] for each in cutcard_json("grade", file)["grades"]}
    assert marks == {"a": 5, "kit": None, "best": 10}  # the base class's module reads bonus.txt
    assert cutcard("report", file).stdout.strip().endswith("index.html")


@pytest.mark.slow
def test_a_kit_that_gives_no_player_away_practises_against_the_starter(tmp_path):
    cutcard("kit", course(tmp_path / "course", **GRADED), kit := tmp_path / "kit")
    assert b"EASY" not in b"".join(x for n, x in read_tree(kit).items() if n.endswith(".py"))
    assert cutcard_json("run", "practice.yaml", cwd=kit)["standings"][0]["expelled"] == 0


@pytest.mark.slow
def test_gradescope_gets_the_handout_and_the_staff(tmp_path):
    cutcard("kit", course(tmp_path / "course", **GRADED), tmp_path / "a.zip", "--gradescope")
    shutil.rmtree(tmp_path / "course")
    shutil.unpack_archive(tmp_path / "a.zip", tmp_path / "source")
    write(tmp_path, {"submission/my_agent.py": agent(5), "results/x": ""})
    subprocess.run([sys.executable, "-m", "cutcard.cli.autograder", tmp_path], check=True)
    assert json.loads((tmp_path / "results/results.json").read_text())["score"] == 5
