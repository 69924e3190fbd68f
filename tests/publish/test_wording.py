"""The wording of what people read is held by the files in pages/.

After a change that is meant, rewrite them and read the difference:

    REWRITE_PAGES=1 pytest tests/publish/test_wording.py
"""

import contextlib
import io
import os
import re
from pathlib import Path

import pytest

from courses import GOOD, WEAK, course
from cutcard.cli import main
from helpers import betting, player
from ladders import Ladder
from whole_class import play

pytestmark = pytest.mark.slow

PAGES = Path(__file__).with_name("pages")
# What differs from one run or one version to the next.
VARYING = {
    r"\b[0-9a-f]{12,}\b|(?<=-)[0-9a-f]{8}\b": "MATCH",
    r" +[\d.]+ (ms|s|min|[KM]B)\b": " AMOUNT",
    r"It is slow, so .*\n": "",
    r"(?m)^[- ]+$": "---",
    r"(?m)^ +(?=Used +Limit)": "  ",
    r"(?m)(?<=\S) {2,}": "  ",
}
COUNTING = "import itertools; rounds = itertools.count(1)"
SUBMISSIONS = {
    "good.py": GOOD,
    "weak.py": WEAK,
    "crashes.py": betting("print('round', n := next(rounds))\nassert n < 3", COUNTING),
    "overbets.py": betting("if next(rounds) in (2, 9): return 99", COUNTING),
    "misspelt.py": player("def hit_mee(self, view): return False").encode("utf-16"),
    "broken.py": "x(",
}


def assert_as_kept(name, text, folder):
    text = text.replace(str(folder), "FOLDER")
    for pattern, stand_in in VARYING.items():
        text = re.sub(pattern, stand_in, text)
    if os.environ.get("REWRITE_PAGES"):
        (PAGES / f"{name}.txt").write_text(text, encoding="utf-8")
    assert text == (PAGES / f"{name}.txt").read_text(encoding="utf-8")


def printed(*arguments, status=0):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        assert main([*map(str, arguments)]) == status
    return output.getvalue()


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """The league file, and what `grade` printed."""
    roster = "id,name\n" + "".join(f"{x[:-3]},Student {x[:-3].title()}\n" for x in SUBMISSIONS)
    file = course(
        tmp_path_factory.mktemp("course"),
        SUBMISSIONS,
        {"roster.csv": roster + "absent,Student Absent\n"},
        {"overrides": {"weak": {"add": 2, "reason": "appeal upheld"}}},
        roster="roster.csv",
        rounds=20,
        deals=5,
        on_invalid_move="substitute",
    )
    return file, printed("grade", file, "--jobs", 1)


def test_the_marks(graded):
    file, marks = graded
    assert_as_kept("marks", marks, file.parent)


def test_feedback(graded):
    folder = graded[0].parent
    texts = [path.read_text() for path in sorted(folder.glob("results/league/feedback/*"))]
    assert_as_kept("feedback", "\n".join(texts), folder)


def test_explain(graded):
    file = graded[0]
    texts = [printed("explain", file, id_) for id_ in ("crashes", "overbets", "misspelt", "absent")]
    assert_as_kept("explain", "\n".join(texts), file.parent)


def test_check(graded):
    file = graded[0]
    texts = [
        printed("check", file, "--jobs", 1, status=1),
        printed("check", file, "crashes", status=1),
        printed("check", file, "misspelt"),
    ]
    assert_as_kept("check", "\n".join(texts), file.parent)


def test_standings(graded, tmp_path):
    ladder = Ladder(tmp_path / "ladder", {"ann": 1, "bob": 0.5, "cy": -2}, "rating")
    ladder.night()
    ladder.night()
    folders = [
        graded[0],
        ladder.folder,
        play(tmp_path / "swiss", 7, 3, schedule="swiss", stages=2, scoring="wins"),
        play(tmp_path / "cup", 3, schedule="knockout", deals=2),
    ]
    styles = ("table", "csv")
    texts = [printed("standings", each, "--format", style) for each in folders for style in styles]
    assert_as_kept("standings", "\n".join(texts), graded[0].parent)


def test_compare(graded):
    compare = ("compare", graded[0], "--seed", "fixed", "--max-deals", 4, "--jobs", 1)
    texts = [printed(*compare, "weak", "good"), printed(*compare, "good", "crashes", status=1)]
    assert_as_kept("compare", "\n".join(texts), graded[0].parent)
