"""A teacher's tests are seeded and stored like any match, and give nothing hidden away."""

import json
import subprocess
import sys
import zipfile

import pytest

from courses import grade
from cutcard import ConfigError, UnfinishedError
from cutcard.programs.snapshots import read_tree
from engines import agent
from examined import feedback, league
from helpers import cutcard, write

pytestmark = pytest.mark.slow

ODD_ONLY = "square = lambda n: n * n * (n % 2)"
# Each process that imports the file leaves a line, with what it drew.
DRAWN = """
import random, pytest
CASES = [random.randrange(10**6) for _ in range(4)]
with open({log!r}, 'a') as log: print(CASES, file=log)

@pytest.mark.parametrize('n', CASES)
def test_square(student, n):
    assert student.call('agent:square', n) == n * n
"""


def test_tests_are_sat_again_only_when_they_or_the_work_change(tmp_path):
    log = tmp_path / "log"
    file = league(tmp_path, {"a": ODD_ONLY, "b": ODD_ONLY}, DRAWN.format(log=str(log)))

    def sittings(**options):
        log.write_text("")
        grades = grade(file, **options)[1]
        return log.read_text().splitlines(), [each.criteria for each in grades.values()]

    (_, a, b), marks = sittings()
    assert a == b and marks[0] == marks[1]
    assert sittings() == ([], marks)
    assert sittings(again=["a"]) == ([a], marks)

    write(tmp_path, {"in/b.py": agent("return 0", "square = lambda n: n * n")})
    [fresh], (same, better) = sittings()
    assert fresh != b and same == marks[0] and better[0].points == 12

    write(tmp_path, {"hidden/expected.json": "[]"})
    assert sittings()[0][1:] == [a, fresh]


def test_a_failure_of_the_file_is_no_second_chance(tmp_path):
    """The first test would fare better the second time, as a lucky guess might."""
    mended = tmp_path / "mended"
    tests = f"""
import os
def test_guess(student):
    assert student.call('agent:square', 1) == os.path.exists({str(mended)!r})
def test_later(student):
    if not os.path.exists({str(mended)!r}): os._exit(1)
    assert student.call('agent:square', 3) == 9
"""
    file = league(tmp_path, {"a": ODD_ONLY}, tests)
    with pytest.raises(UnfinishedError, match="ended with status 1"):
        grade(file)
    mended.touch()
    assert grade(file)[1]["a"].points == 6


def test_drawn_cases_are_compared_by_their_place(tmp_path):
    """Work that came later has other cases, and it is no sign of a bad test that it fails those."""
    tests = DRAWN.format(log=str(tmp_path / "log")).replace("== n * n", "+ 0 == n * n")
    file = league(tmp_path, {"a": "square = lambda n: n * n", "b": ODD_ONLY}, tests)
    grade(file)
    write(tmp_path, {"in/b.py": agent("return 0", "square = lambda n: None")})
    assert {id_: x.points for id_, x in grade(file)[1].items()} == {"a": 12, "b": 0}


def test_a_test_that_is_expected_to_fail_counts_for_nobody(tmp_path):
    tests = """
import pytest
def test_plain(student): assert student.call('agent:double', 1) == 2
def test_fails(student): assert student.call('agent:double', 0) == 1
@pytest.mark.xfail
def test_marked(student): assert student.call('agent:double', 2) == 5
@pytest.mark.xfail(strict=True)
def test_strict(student): assert student.call('agent:double', 2) == 5
@pytest.mark.xfail(run=False)
def test_not_run(student): pass
@pytest.mark.xfail(False, reason='it was mended')
def test_mended(student): assert student.call('agent:double', 1) == 2
def test_called(student):
    student.call('agent:double', 1)
    pytest.xfail('not yet')
"""
    students = {
        "right": "double = lambda n: 2 * n",
        "five": "double = lambda n: 5 if n == 2 else 2 * n",
        "ends": "double = lambda n: os._exit(1) if n == 2 else 2 * n",
    }
    grades = grade(league(tmp_path, students, tests))[1]
    assert {id_: each.points for id_, each in grades.items()} == dict.fromkeys(students, 8)


def test_a_test_that_returns_a_value_is_refused(tmp_path):
    tests = """
import pytest
@pytest.fixture
def test_number(): return 3
def test_fine(student, test_number):
    def inner(): return 1
    return None
def test_it(student):
    return student.call('agent:square', 3) == 9
"""
    with pytest.raises(ConfigError, match="test_it returns a value"):
        grade(league(tmp_path, {"a": ODD_ONLY}, tests))
    with pytest.raises(UnfinishedError, match=r"(?s)In test_it:.*should return None.*held back"):
        grade(league(tmp_path, {"a": ODD_ONLY}, tests.replace(" == 9", "")))


def test_a_module_that_may_not_be_installed_holds_the_mark(tmp_path):
    tests = "def test_it(student): assert student.call('agent:square', 3) == 9"
    students = {"a": "def square(n):\n    import unheard_of", "b": ODD_ONLY, "c": ""}
    grades = grade(league(tmp_path, students, tests))[1]
    assert [each.points for each in grades.values()] == [None, 12, 0]
    assert [(x.code, x.holds) for x in grades["a"].notes] == [("module_missing", True)]


SECRET = 731905
TELLTALE = """
def square(n, how):
    print(n); print(n, file=sys.stderr)
    if how == 0: raise type(f'Saw{n}', (Exception,), {})(n)
    if how == 1: return type(f'Saw{n}', (), {'__repr__': lambda _: str(n)})()
    if how == 2: exec(compile('1 / 0', f'saw{n}.py', 'exec'))
    if how == 3: sys.exit(f'saw {n}')
    if how == 4: os._exit(n % 100 + 200)
    if how == 5: os.write(4, b'%d\\n' % n)
    return n if how == 6 else n * n
"""


def test_nothing_that_the_code_chose_reaches_a_student(tmp_path):
    tests = f"""
import pytest
@pytest.mark.parametrize('how', range(8))
@pytest.mark.parametrize('n', [{SECRET}])
def test_square(student, n, how):
    assert student.call('agent:square', n, how) + 0 == n * n
"""
    file = league(tmp_path, {"a": TELLTALE, "b": "square = lambda n, _: n * n"}, tests)
    grade(file)
    told = "test_square failed in 7 cases (the answer was wrong, or the code failed)"
    assert told in feedback(tmp_path, "a")
    assert f"Saw{SECRET}" in cutcard("explain", file, "a").stdout

    shown = tmp_path / "shown"
    cutcard("report", file, "--names", "--to", shown / "report")
    zipfile.ZipFile(tmp_path / "results/league/feedback.zip").extractall(shown / "feedback")
    cutcard("kit", file, tmp_path, "--gradescope")
    box = tmp_path / "box"
    zipfile.ZipFile(tmp_path / "autograder.zip").extractall(box / "source")
    write(box, {"submission/agent.py": agent("return 0", TELLTALE), "results/x": ""})
    subprocess.run([sys.executable, "-m", "cutcard.cli.autograder", box], check=True)
    files = read_tree(shown) | read_tree(box / "results")
    results = json.loads(files["results.json"])
    assert results["score"] == 1.5 and told in results["output"]
    assert [name for name, data in files.items() if b"%d" % SECRET in data] == []


def test_a_test_sees_what_the_code_did_to_its_arguments(tmp_path):
    tests = """
import pytest
from shapes import Square
@pytest.mark.parametrize('make', [
    lambda: [3, 9, 1], lambda: {'rows': [[1], [2]]}, lambda: ({1, 2},), lambda: Square([4]),
])
def test_it_is_left_alone(student, make):
    given = make()
    student.call('agent:look', given=given)
    assert getattr(given, 'side', given) == getattr(make(), 'side', make())
def test_it_sorts_in_place(student):
    student.call('agent:sort', cells := [3, 9, 1])
    assert cells == [1, 3, 9]
    empty, five = student.call('agent:arrays')
    assert not empty == pytest.approx(5) and five == pytest.approx(5)
"""
    wrecks = """
def look(given):
    inner = {dict: lambda: given['rows'][1], tuple: lambda: given[0], list: lambda: given}
    inner.get(type(given), lambda: given.side)().pop()
sort = sorted
"""
    arrays = "\ndef arrays(): import numpy; return numpy.array([]), numpy.array(5.0)"
    students = {"right": "def look(given): pass\nsort = list.sort" + arrays, "wrecks": wrecks}
    grades = grade(league(tmp_path, students, tests))[1]
    assert (grades["right"].points, grades["wrecks"].points) == (12, 0)
    assert "in 4 cases (the answer was wrong)" in feedback(tmp_path, "wrecks")


@pytest.mark.slow
def test_no_answer_passes_by_a_quirk_of_numpy_or_of_iterators(tmp_path):
    tests = """
import numpy as np
def test_large(student): assert student.call('agent:count') == 137846528820
def test_close(student): assert np.allclose(student.call('agent:values'), [0.25, 0.5])
def test_equal(student): assert (np.array([0.25, 0.5]) == student.call('agent:values')).all()
def test_loop(student):
    for got, due in zip(map(lambda n: student.call('agent:square', n), [2, 3]), [4, 9]):
        assert got == due
def test_none(student):
    none = student.call('agent:none')
    assert none.shape == (0, 2) and np.allclose(none, np.empty((0, 2))) and (none >= 0).all()
def test_items(student): assert list(student.call('agent:items')) == [1]
"""
    right = """
import numpy as np
count, values, square = lambda: np.int64(137846528820), lambda: np.array([0.25, 0.5]), lambda n: n * n
none, items = lambda: np.empty((0, 2)), lambda: iter([1])
"""
    sly = """
import numpy as np
count, values = lambda: np.float16('inf'), lambda: np.empty((0, 1))
def square(n): raise StopIteration
none = items = list
"""
    grades = grade(league(tmp_path, {"right": right, "sly": sly}, tests))[1]
    assert (grades["right"].points, grades["sly"].points) == (12, 0)
