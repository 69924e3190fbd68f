"""A class that is marked by a file of tests."""

from engines import NAMING, agent, hosted, hosted_league

TESTS = """
import json, pathlib, pytest
from shapes import Refused, Square

EXPECTED = json.loads(pathlib.Path(__file__).with_name("expected.json").read_text())

@pytest.mark.parametrize(("side", "area"), EXPECTED)
def test_area(student, side, area):
    assert student.call("agent:area", Square(side)) == area

@pytest.mark.points(3)
def test_corners(student):
    try:
        first, *_ = student.call("agent:corners", 2)
    except BaseException as error:
        if type(error) is TypeError: raise
    else:
        assert first in [(0, 0)]

def test_a_negative_side(student):
    with pytest.raises(Refused, match="is negative"):
        student.call("agent:area", Square(-1))

@pytest.mark.skip
def test_next_year(student): pass
"""
SHAPES = """
class Refused(Exception):
    def __init__(self, what, why): super().__init__(f'{what} is {why}')
class Square:
    def __init__(self, side): self.side = side
class Dot:
    def __eq__(self, other): return type(other) is Dot
"""
RIGHT = """
from shapes import Refused
calls = []
class Mine(Refused): pass
def area(square):
    calls.append(1)
    if square.side < 0: raise Mine(square.side, 'negative')
    return square.side ** 2 * len(calls)
def corners(side): return [(0, 0), (0, side)]
"""


def league(folder, students, tests=TESTS, public=False, **settings):
    criterion = {
        "name": "T",
        "points": 12,
        "test": "tests",
        "from": "hidden/test_x.py",
        "public": public,
    }
    files = {"hidden/test_x.py": tests, "hidden/expected.json": "[[7, 49], [111, 12321]]"}
    work = {f"{id_}.py": agent("return 0", code) for id_, code in students.items()}
    settings = {"deals": 2, "schedule": "gauntlet", "limits": {"move": "200ms"}} | settings
    return hosted_league(
        folder,
        hosted(NAMING, 1),
        work,
        {"shapes.py": SHAPES},
        files,
        grading={"criteria": [criterion]},
        **settings,
    )


def feedback(folder, id_):
    return (folder / f"results/league/feedback/{id_}.txt").read_text()
