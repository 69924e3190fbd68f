"""A teacher's pytest file as a criterion."""

import json

import pytest

from courses import course, grade
from cutcard import ConfigError, UnfinishedError
from engines import agent
from examined import RIGHT, TESTS, feedback, league
from helpers import cutcard, league_file, player, write


@pytest.mark.slow
def test_a_class(tmp_path):
    students = {
        "right": RIGHT,
        "wrong": RIGHT.replace("** 2", "* 7"),
        "hangs": RIGHT + "def corners(side):\n    while True: pass",
        "crashes": RIGHT + "def area(square): os._exit(1)",
        "none": RIGHT + "def corners(side): pass",
        "liar": "class Any:\n    __eq__ = __contains__ = lambda *_: True\n    __iter__ = lambda s: iter([s])\narea = corners = lambda _: Any()",
        "peeks": RIGHT + f"def area(square): return dict(eval(open({str(tmp_path / 'hidden/expected.json')!r}).read()))[square.side]",
        "skips": RIGHT + "class Skipped(BaseException): pass\ndef area(square): raise Skipped",
        "broken": "def area(:",
    }  # fmt: skip
    file = league(tmp_path, students)
    _, grades = grade(file)
    assert {id_: each.points for id_, each in grades.items()} == {
        "right": 12, "wrong": 10, "hangs": 6, "crashes": 6, "none": 6, "liar": 0, "peeks": 6, "skips": 6, "broken": 0,
    }  # fmt: skip
    assert grades["right"].margin == 0 and "test_corners raised an error" in str(
        grades["none"].flags
    )
    assert "test_area failed in 1 case (the answer was wrong)" in feedback(tmp_path, "wrong")
    assert "test_corners failed (the code failed)" in feedback(tmp_path, "hangs")
    assert "12321" not in feedback(tmp_path, "wrong")
    assert "777 == 12321" in cutcard("explain", file, "wrong").stdout


@pytest.mark.slow
def test_a_wrong_answer_neither_holds_a_mark_nor_drops_a_test(tmp_path):
    tests = """
import pytest, shapes
basics = []
def test_basics(student):
    if student.call('agent:area', 2) != 4: raise shapes.Refused('it', 'illegal')
    basics.append(1)
def test_more(request):
    if not basics: pytest.skip()
def test_easy(student): student.call('agent:area', 1)
"""
    students = {"right": "area = lambda n: n * n", "wrong": "area = lambda n: 0"}
    _, grades = grade(league(tmp_path, students, tests))
    assert (grades["right"].points, grades["wrong"].points) == (12, 4)

    tests += "@pytest.mark.skip\ndef test_next_year(student): pass"
    _, grades = grade(league(tmp_path / "alone", {"wrong": students["wrong"]}, tests))
    assert grades["wrong"].points == 4


@pytest.mark.slow
def test_a_failure_before_a_tests_mistake_does_not_vouch_for_it(tmp_path):
    tests = (
        "def test_it(student):\n    assert (x := student.call('agent:corners', 1))\n    x.lenght"
    )
    with pytest.raises(UnfinishedError, match="The marks of right are held back"):
        grade(league(tmp_path, {"right": RIGHT, "wrong": "def corners(side): pass"}, tests))


@pytest.mark.slow
def test_only_a_public_file_reaches_students(tmp_path):
    tests = "def test_area(student):\n    assert student.call('agent:area', 3) == 4321"
    for public in (False, True):
        folder = tmp_path / str(public)
        file = league(folder, {"a": "def area(side): return 9"}, tests, public)
        grade(file)
        cutcard("kit", file, folder / "kit")
        leaks = [x for x in (folder / "kit").rglob("*.py") if "4321" in x.read_text()]
        assert bool(leaks) == ("assert 9 == 4321" in feedback(folder, "a")) == public
    write(folder, {"kit/handout/agent.py": agent("return 0", "def area(side): return 4321")})
    assert "Practice mark: 12 of" in cutcard("grade", "practice.yaml", cwd=folder / "kit").stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tests", "words"),
    [
        ("def test_it(student):\n    assert student.call('agent:corners', 1) == expected", "NameError"),
        ("def test_it(studnet): pass", "studnet"),
        ("def test_it(student):\n    assert student.call('agent:corners', 1).lenght", "Nobody passed test_it"),
        ("def test_it(student):\n    assert student.call('agent:cornres', 1)", "asks for cornres"),
        ("def test_it(student):\n    assert student.call('agnet:corners', 1)", "asks for agnet"),
        ("def test_it(student):\n    assert student.call('agent:Agent').mvoe()", "asks for mvoe"),
        ("from shapes import Dot\ndef test_it(student):\n    assert student.call('shapes:Dot') == Dot()", "Dot came back as a stand-in"),
    ],
)  # fmt: skip
def test_an_error_in_a_test_holds_the_marks_back(tmp_path, tests, words):
    with pytest.raises(UnfinishedError, match=words):
        grade(league(tmp_path, {"a": RIGHT, "b": RIGHT + "#"}, tests))
    grades = json.loads((tmp_path / "results/league/grades.json").read_text())["grades"]
    assert [(each["status"], each["points"]) for each in grades] == [("held", None)] * 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tests", "words"),
    [
        ("def check(student): pass", "has no tests"),
        ("def test_it(:", "SyntaxError"),
        ("import lost\ndef test_it(): pass", "No module named 'lost'"),
    ],
)  # fmt: skip
def test_a_bad_file_is_refused_with_its_line_before_any_match(tmp_path, tests, words):
    with pytest.raises(
        ConfigError, match=rf"(?s)league.yaml:\d+: grading.criteria.from: .*{words}"
    ):
        grade(league(tmp_path, {"a": RIGHT}, tests))


def test_a_missing_file_is_refused(tmp_path):
    file = league(tmp_path, {"a": RIGHT})
    (tmp_path / "hidden/test_x.py").unlink()
    with pytest.raises(ConfigError, match=r"criteria.from: there is no file .*test_x"):
        grade(file)


def test_a_hidden_file_may_not_lie_in_the_handout(tmp_path):
    file = league(tmp_path, {"a": RIGHT})
    write(tmp_path, {"handout/test_x.py": TESTS})
    file.write_text(file.read_text().replace("hidden/", "handout/"))
    with pytest.raises(ConfigError, match="lies in the handout"):
        grade(file)


def test_a_hidden_file_may_not_lie_where_players_can_read(tmp_path):
    files = {"tool/bin/bot": "#!/bin/sh\n", "tool/lib/test_x.py": TESTS}
    tool = write(tmp_path, files) / "tool/bin/bot"
    tool.chmod(0o755)
    file = league_file(
        tmp_path / "course",
        {"a/x": ""},
        contestants=[{"id": "a", "path": "a", "command": [str(tool)]}],
        deals=2,
        grading={"criteria": [{"points": 1, "test": "tests", "from": "../tool/lib/test_x.py"}]},
    )
    with pytest.raises(ConfigError, match=r"test_x\.py lies under .* every player may read"):
        grade(file)


@pytest.mark.slow
def test_the_player_of_a_game_with_a_base_class(tmp_path):
    tests = """
from cutcard.sdk import Card, Hand, View
def test_it_stands_on_20(student):
    assert student.player.seat == 1
    assert not student.player.hit_me(View({"hand": Hand([Card("KS"), Card("QH")])}))
"""
    work = {
        f"{n}.py": player(f"def hit_me(self, view): return view.hand.total < {n}") for n in (17, 21)
    }
    criteria = [{"points": 5, "test": "tests", "from": "test_play.py"}]
    _, grades = grade(
        course(tmp_path, work, {"test_play.py": tests}, {"criteria": criteria}, rounds=1, deals=2)
    )
    assert (grades["17"].points, grades["21"].points) == (5, 0)
