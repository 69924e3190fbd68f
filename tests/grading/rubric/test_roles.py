"""Games whose seats differ, with a base class and a criterion for each role."""

import re
import subprocess
import sys

import pytest

from courses import grade
from cutcard import ConfigError, load_league
from helpers import ROOT, cutcard, cutcard_json, league_file, write
from made_up import CRASH, league_with, marked, points_of
from tutorials import as_in_a_clone

CHASE = """
from cutcard.core import EVERYONE, Ask, Game, OneOf, Tell, hookimpl
from chase import Fox, Hounds

class Chase(Game):
    name = "chase"
    default_rounds, default_scoring = 1, "wins"
    roles = ("fox", "hounds")
    player_class = {"fox": Fox, "hounds": Hounds}
    handout = "handout"
    builtins = {"middling": "staff/middling.py"}

    def play(self, table):
        for _ in range(table.rounds):
            table.begin_round()
            fox = yield Ask(1, "run", {}, OneOf(1, 2, 3), 1)
            yield Tell("scent", {"far": fox > 1}, EVERYONE)
            hounds = yield Ask(2, "chase", {}, OneOf(1, 2, 3), 1)
            table.pay(1, fox - hounds)
            table.pay(2, hounds - fox)

    def forfeit(self, table, won):
        return won - 2 * (table.rounds - max(table.round, 1) + 1)

@hookimpl
def cutcard_games(): return [Chase()]
#: handout/chase.py
from cutcard.sdk import Player

class Fox(Player):
    def run(self, view): return 1

class Hounds(Player):
    def chase(self, view): return 1
    def scent(self, far): pass
#: staff/middling.py
from chase import Fox, Hounds

class Middling(Fox, Hounds):
    def run(self, view): return 2
    def chase(self, view): return 2
"""
FOX = "from chase import Fox\nclass Sly(Fox):\n    def run(self, view): return 3\n"
HOUNDS = "from chase import Hounds\nclass Pack(Hounds):\n    def chase(self, view): return 3\n"
WINS = {"points": 5, "test": "win_rate", "against": "builtin:middling"}
CRITERIA = [
    WINS | {"name": "Fox", "role": "Fox"},
    WINS | {"name": "Hounds", "role": "hounds"},
    {"name": "Loads", "points": 1, "test": "loads"},
]


def chase(folder, submissions, source=CHASE, **settings):
    files = {f"all/{name}": text for name, text in submissions.items()} | {"chase.py": source}
    defaults = {"game": "chase", "plugins": ["chase.py"], "rounds": 1, "deals": 2}
    defaults |= {"schedule": "gauntlet", "opponents": ["builtin:middling"], "submissions": "all"}
    return league_file(folder, files, **defaults | {"grading": {"criteria": CRITERIA}} | settings)


def test_a_fault_in_one_role_costs_only_that_role(tmp_path):
    two_foxes = FOX + "class Slow(Fox): pass\n" + HOUNDS
    submissions = {
        "both.py": FOX + HOUNDS,
        "half.py": HOUNDS,
        "typo/fox.py": FOX,
        "typo/hounds.py": HOUNDS + "oops(",
        "crash.py": FOX + HOUNDS.replace("3", "1 / 0"),
        "several.py": two_foxes,
        "chosen.py": two_foxes,
    }
    file = chase(tmp_path, submissions, contestants=[{"id": "chosen", "player": "Slow"}])
    grades = grade(file)[1]
    assert points_of(grades) == {
        "both": [5, 5, 1],
        "half": [0, 5, 0],
        "typo": [5, 0, 0],
        "crash": [5, 0, 1],
        "several": [],
        "chosen": [0, 5, 1],
    }
    assert grades["several"].status == "unreadable"  # the teacher must choose, so it is no zero
    told = (tmp_path / "results/league/feedback/half.txt").read_text()
    assert "it never started as fox" in told and "define one subclass of Fox" in told
    assert "100.0% of its meetings with middling as hounds" in told


def test_crashing_in_the_weak_role_earns_nothing_in_it(tmp_path):
    wins = "points: 5, test: win_rate, against: builtin:zero"
    league = league_with(tmp_path, [f"name: A, {wins}, role: 1", f"name: B, {wins}, role: 2"])
    grades = marked(league, quitter=[3, (9, CRASH)] * 5, honest=[3, 0] * 5)
    assert points_of(grades) == {"quitter": [5, 0], "honest": [5, 2.5]}


@pytest.mark.slow
def test_the_kit_has_a_class_for_each_role_and_check_and_play_use_both(tmp_path):
    file, kit = chase(tmp_path, {"half.py": HOUNDS.replace("3", "1 / 0")}), tmp_path / "kit"
    [half] = cutcard_json("check", file, status=1)["players"]
    assert [each["kind"] for each in half["faults"]] == ["load", "exception"]

    cutcard("kit", file, kit)
    starter = (kit / "my_player.py").read_text()
    assert "class MyFox(Fox)" in starter and "class MyHounds(Hounds)" in starter
    assert "Your class for `hounds` extends" in (kit / "docs/game.md").read_text()
    assert "no faults" in cutcard("check", "practice.yaml", "my_player.py", cwd=kit).stdout
    write(kit, {"my_player.py": FOX + HOUNDS})
    for flags in [], ["--debug"]:
        said = cutcard("play", "practice.yaml", "my_player.py", *flags, cwd=kit).stdout
        assert "my_player: run() -> 3" in said and "chase() -> 1" in said


@pytest.mark.slow
def test_a_game_with_roles_passes_the_conformance_kit(tmp_path):
    test = """
from cutcard.testing import GameConformance, load_game, simulate
CHASE = load_game("plugin.py")
Fox, Hounds = CHASE.player_class.values()
class Quick(Fox, Hounds):
    def run(self, view): return 2
class TestChase(GameConformance):
    game, matches = CHASE, 2
def test_simulate():
    assert simulate(CHASE, [Quick, Hounds]).scores == {1: 1, 2: -1}
"""
    write(tmp_path, {"plugin.py": CHASE, "test_chase.py": test})
    command = [sys.executable, "-m", "pytest", "-q"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "8 passed" in done.stdout, done.stdout


@pytest.mark.slow
@pytest.mark.needs("javac")
def test_one_java_class_plays_every_role(tmp_path):
    source = (ROOT / "runner/cutcard/programs/java/MyPlayer.java").read_text()
    source = re.sub(r"throw new [^;]*;", 'return question.equals("run") ? 3 : 2;', source)
    grades = grade(chase(tmp_path, {"s/MyPlayer.java": source}))[1]
    assert points_of(grades) == {"s": [5, 2.5, 1]}


@pytest.mark.slow
def test_a_hosted_game_is_marked_by_role(tmp_path):
    as_in_a_clone(tmp_path)
    folder = tmp_path / "configs/crossing"
    source = (folder / "crossing.py").read_text()
    source = source.replace("    returns =", '    roles = ("red", "blue")\n    returns =')
    source = source.replace("        return [1, -1] if", "        return [1, -1] if True or")
    criteria = [WINS | {"name": x, "role": x, "against": "builtin:random"} for x in ("red", "blue")]
    settings = {"game": "crossing", "plugins": ["crossing.py"], "rounds": 1, "deals": 2}
    settings |= {"schedule": "gauntlet", "opponents": ["builtin:random"]}
    settings |= {"contestants": ["students/hasty.py"], "grading": {"criteria": criteria}}
    file = league_file(folder, {"crossing.py": source}, **settings)
    assert points_of(grade(file)[1]) == {"hasty": [5, 0]}


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('("fox", "hounds")', '("fox",)', "`roles` must have a name for each of its 2 seats"),
        ('("fox", "hounds")', '("2", "1")', "must be a name, and not a number"),
        ('"hounds": Hounds', '"dogs": Hounds', "must have each of the `roles`"),
        ('"hounds": Hounds', '"hounds": type("Cub", (Fox,), {})', "Cub extends Fox"),
        ('"staff/middling.py"', "Fox", "builtin:middling will sit in every role"),
        ("hounds", "dogs", "chase has no role hounds; choose from dogs, fox"),
    ],
)
def test_roles_that_cannot_work_are_refused(tmp_path, old, new, said):
    with pytest.raises(ConfigError, match=said):
        load_league(chase(tmp_path, {"s.py": FOX}, CHASE.replace(old, new)))
