"""A hosted game under each command."""

import json
import re
import shlex
import subprocess
import sys
import zipfile

import pytest

from courses import grade
from cutcard import ConfigError, load_league
from engines import NAMING, agent, hosted, hosted_league
from helpers import by_id, cutcard, cutcard_json, run, write

NOISY = """
    agents = [seat.call('agent:Agent') for seat in seats]
    named = [each.move(table.round) for each in agents]
    table.show(Grid([named]), '<b>Named</b>')
    assert 13 not in named, 'unlucky'
    return [number + random.random() for number in named]
"""
STAFF = "builtins = {'five': 'staff/five.py', 'nine': 'staff/nine.py'}"
FILES = {"staff/five.py": agent("return 5"), "staff/nine.py": agent("return 9  # STAFF-ONLY")}
RUBRIC = {"criteria": [{"points": 10, "test": "win_rate", "against": "builtin:five"}]}
GAUNTLET = {"schedule": "gauntlet", "opponents": ["builtin:five"], "deals": 2, "grading": RUBRIC}


def league(folder, picks, **settings):
    students = {f"{id_}.py": agent(f"return {pick}") for id_, pick in picks.items()}
    return hosted_league(folder, hosted(NOISY, more=STAFF), students, files=FILES, **settings)


@pytest.mark.parametrize(
    "schedule",
    ["round_robin", *(pytest.param(x, marks=pytest.mark.slow) for x in ("balanced", "swiss", "knockout"))],
)  # fmt: skip
def test_every_schedule(tmp_path, schedule):
    more = {"tables_each": 6} if schedule == "balanced" else {}
    file = league(tmp_path, {"a": 2, "b": 4, "c": 6, "d": 8}, schedule=schedule, **more)
    assert run(file)[0].standings[0].id == "d"


@pytest.mark.slow
def test_a_match_is_the_same_alone_in_a_batch_and_after_a_resume(tmp_path):
    settings = GAUNTLET | {"scoring": "chips"}
    alone = by_id(run(league(tmp_path / "1", {"a": 2}, **settings))[0])["a"].score
    batch, _ = run(league(tmp_path / "2", {"a": 2, "b": 4}, **settings), jobs=2)
    resumed, played = run(league(tmp_path / "1", {"a": 2, "b": 4}, **settings))
    assert by_id(batch)["a"].score == alone and played == 4
    assert [row.score for row in batch.standings] == [row.score for row in resumed.standings]


@pytest.mark.slow
def test_an_engine_that_fails_holds_back_only_those_who_sat_there(tmp_path):
    file = league(tmp_path, {"good": 7, "trips": 13, "broken": "1 / 0"}, **GAUNTLET)
    done = cutcard("grade", file, "--format", "json", "--jobs", 1, status=1)
    grades = {
        each["id"]: (each["status"], each["points"]) for each in json.loads(done.stdout)["grades"]
    }
    assert grades == {"good": ("graded", 10), "broken": ("graded", 0), "trips": ("held", None)}
    assert "AssertionError: unlucky" in done.stderr and "trips are held back" in done.stderr

    explained = cutcard("explain", file, "broken").stdout
    assert "move, given 1, raised ZeroDivisionError" in explained
    again = next(line for line in explained.splitlines() if "--appeal" in line)
    assert "ZeroDivisionError" in cutcard(*shlex.split(again)[1:], status=1).stdout

    checked = cutcard("check", file, "--jobs", 1, status=1)
    assert "move raised ZeroDivisionError" in checked.stdout, checked.stderr
    assert "AssertionError: unlucky" in checked.stderr


@pytest.mark.slow
def test_a_file_that_cannot_load_gains_nothing_by_meeting_another(tmp_path):
    criteria = [
        {"name": "Rank", "points": 1, "test": "rank", "steps": {3: 1}},
        {"name": "Wins", "points": 1, "test": "score", "steps": {0.1: 1}},
    ]
    file = league(tmp_path, {"a": 2, "b": "(", "c": "(("}, deals=2, grading={"criteria": criteria})
    assert {id_: x.points for id_, x in grade(file)[1].items()} == {"a": 2, "b": 0, "c": 0}


@pytest.mark.slow
def test_play_compare_replay_and_report(tmp_path):
    file = league(tmp_path, {"a": 2, "b": 7}, **GAUNTLET)
    assert "a: move -> 2" in cutcard("play", file, "a", "b").stdout
    assert "b: move -> 7" in cutcard("play", file, "b", "--debug").stdout
    assert "a person cannot sit in own" in cutcard("play", file, "human", status=2).stderr
    assert cutcard_json("compare", file, "a", "b", "--jobs", 1)["difference"] < 0
    run(file)
    cutcard("report", file, "--names", "--to", tmp_path / "site")
    replays = [path.read_text() for path in (tmp_path / "site/replays").glob("*.js")]
    assert replays and all("Named" in each for each in replays)
    match = next((tmp_path / "site/replays").glob("*.js")).stem
    assert "<b>Named</b>" in cutcard("replay", file, match).stdout


@pytest.mark.parametrize("scoring", ["luck_adjusted", "per_bet"])
def test_what_cannot_apply_says_why(tmp_path, scoring):
    with pytest.raises(ConfigError, match=r"league.yaml:\d+: scoring: .*(luck|bets|stakes)"):
        load_league(league(tmp_path, {"a": 2, "b": 4}, scoring=scoring))


def test_an_invalid_move_cannot_be_substituted(tmp_path):
    file = league(tmp_path, {"a": 2, "b": 4}, on_invalid_move="substitute")
    assert [each.code for each in load_league(file).notes] == ["idle_substitute"]


def test_a_class_that_cannot_come_back_is_refused(tmp_path):
    plugin = hosted(NAMING, more="returns = [Route]", before="class Route(list): pass")
    with pytest.raises(ConfigError, match="`returns` cannot have Route"):
        load_league(hosted_league(tmp_path, plugin, {"a.py": "", "b.py": ""}))


@pytest.mark.slow
def test_the_kit_and_the_autograder(tmp_path):
    settings = GAUNTLET | {"practice_opponents": ["builtin:five"], "imports": {"deny": ["heapq"]}}
    file = league(tmp_path, {"a": 2}, **settings)
    cutcard("kit", file, tmp_path / "kit")
    kit = tmp_path / "kit"
    assert not [x for x in kit.rglob("*") if x.is_file() and b"STAFF-ONLY" in x.read_bytes()]
    write(kit, {"handout/agent.py": agent("return 8")})
    commands = re.findall(r"(?m)^(?:python -m )?cutcard (.*)", (kit / "README.md").read_text())
    said = [cutcard(*shlex.split(each, comments=True), cwd=kit).stdout for each in commands]
    assert len(said) >= 3 and any("Practice mark: 10 of" in each for each in said)
    write(kit, {"handout/agent.py": agent("import heapq")})
    assert "imports.deny" in cutcard("check", "practice.yaml", cwd=kit, status=1).stdout

    cutcard("kit", file, tmp_path, "--gradescope")
    zipfile.ZipFile(tmp_path / "autograder.zip").extractall(tmp_path / "box/source")
    write(tmp_path / "box", {"submission/agent.py": agent("return 8"), "results/x": ""})
    subprocess.run([sys.executable, "-m", "cutcard.cli.autograder", tmp_path / "box"], check=True)
    assert json.loads((tmp_path / "box/results/results.json").read_text())["score"] == 10


@pytest.mark.slow
def test_it_works_without_the_linux_sandbox(tmp_path):
    file = hosted_league(
        tmp_path,
        hosted(NAMING),
        {"a.py": agent("return 1"), "b.py": agent("return 2")},
        sandbox="best_effort",
    )
    rows = cutcard_json("run", file, env={"CUTCARD_MASK": "linux"})["standings"]
    assert [(row["id"], row["score"]) for row in rows] == [("b", 1), ("a", 0)]
