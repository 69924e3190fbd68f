"""The CPU time of each command of an evening's marking, small and ten times larger."""

import os
import shutil
import subprocess
from random import Random

from common import CUTCARD, ROOT, main, scratch, show
from helpers import write

LEAGUE = """
name: Crossing
plugins: [crossing.py]
game: crossing
submissions: students
opponents: [builtin:random]
deals: 2
grading:
  criteria:
    - {name: Strength, points: 60, test: win_rate, against: builtin:random}
    - {name: Style, points: 20, test: manual, from: style.csv, columns: [Style]}
"""
WITH_EARLIER = LEAGUE + "  earlier: [earlier]\n"
WITH_TESTS = LEAGUE + "    - {name: Tests, points: 20, test: tests, from: hidden/test_it.py}\n"
TESTS = """
import pytest
@pytest.mark.parametrize("n", range({}))
def test_it(student, n):
    assert student.call("agent:rule0", n, n) is not None
"""
AGENT = """
class Agent:
    def __init__(self, colour): self.colour = colour
    def choose(self, board):
        moves = board.moves(self.colour)
        return moves[{} % len(moves)]
"""


def work(number, functions):
    """Of every ten students, two hand in the same file, and one a player that crashes."""
    random = Random(number - (number % 10 == 1))

    def sum_(depth):
        if not depth or random.random() < 0.2:
            return random.choice(["a", "b", "3", "len(str(a))"])
        form = random.choice(["({} + {})", "({} - {})", "max({}, {})", "[{}, {}][0]", "({} or {})"])
        return form.format(sum_(depth - 1), sum_(depth - 1))

    rules = [
        f"def rule{n}(a, b):\n    a = {sum_(3)}\n    return {sum_(2)}\n" for n in range(functions)
    ]
    return "".join(rules) + AGENT.format("None" if number % 10 == 2 else random.randrange(99))


def an_evening(students=15, functions=30, tests=0):
    """The seconds of each step. A fifth of the class lacks a manual mark, and so is held."""
    ids, times = [f"s{n}" for n in range(students)], {}
    with scratch() as folder:
        sample = ROOT / "configs/crossing"
        shutil.copytree(
            sample, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("students")
        )
        files = {f"students/{id_}.py": work(n, functions) for n, id_ in enumerate(ids)}
        files |= {f"earlier/e{n}.py": work(1000 + n, functions) for n in range(students)}
        files["earlier/e0.py"] = work(0, functions)
        files["style.csv"] = "id,Style\n" + "".join(
            f"{x},{'' if x[-1] in '49' else 15}\n" for x in ids
        )
        write(folder, files | {"league.yaml": LEAGUE, "hidden/test_it.py": TESTS.format(tests)})

        def step(name, words, **changes):
            write(folder, changes.get("files", {}))
            began = sum(os.times()[2:4])
            done = subprocess.run([*CUTCARD, *words.split()], cwd=folder, capture_output=True)
            assert done.returncode == 0 or words.startswith("check"), done.stderr.decode()
            times[name] = sum(os.times()[2:4]) - began

        grade = "grade league.yaml --jobs 1"
        step("grade, with holds and copies", grade)
        step("regrade, unchanged", grade)
        if tests:
            step("grade, once tests are added", grade, files={"league.yaml": WITH_TESTS})
            step("regrade, with tests", grade)
            return times
        step(
            "regrade, with one student's new work",
            grade,
            files={"students/s0.py": work(-5, functions)},
        )
        step("grade, once `earlier` is added", grade, files={"league.yaml": WITH_EARLIER})
        step("regrade, with `earlier`", grade)
        step("explain", "explain league.yaml s2")
        step("report", "report league.yaml --jobs 1")
        step("report again", "report league.yaml --jobs 1")
        step("kit", "kit league.yaml kit")
        step("check one", "check league.yaml students/s1.py")
        step("check all", "check league.yaml --jobs 1")
    return times


def growth(key, small, **others):
    few, many = (an_evening(**{key: n}, **others) for n in (small, 10 * small))
    for name in few:
        figures = f"{few[name]:.1f} s and {many[name]:.1f} s: {many[name] / few[name]:.1f} times"
        show(f"{small} and {10 * small} {key}: {name}", figures)


if __name__ == "__main__":
    main(
        {
            "students": lambda: growth("students", 15),
            "files": lambda: growth("functions", 100, students=6),
            "tests": lambda: growth("tests", 10, students=4),
        }
    )
