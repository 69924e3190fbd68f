"""Copies are found through small edits, and what students honestly share is no copy."""

import pytest

from classes import copies_among, records, strategy
from courses import CRITERIA, course, grade
from cutcard import ConfigError
from cutcard.games.blackjack import Blackjack
from cutcard.grading.flags.fingerprints import Given
from cutcard.programs.game_files import starters
from cutcard.programs.snapshots import read_tree
from cutcard.store.store import Store
from helpers import ROOT, player

ORIGINAL = player("""
    name = "Ann"
    def do_double(self, view):
        return len(view.hand) == 2 and view.hand.total in (10, 11) and view.dealer.points != 1
    def hit_me(self, view):
        kind = "soft" if view.hand.soft else "hard"
        if kind == "soft":
            return view.hand.total < 18
        if 2 <= view.dealer.points <= 6:
            return view.hand.total < 12
        return view.hand.total < 17
""")
TURNED = (
    ORIGINAL.replace("len(view.hand) == 2", "2 == len(view.hand)")
    .replace("view.dealer.points != 1", "1 != view.dealer.points")
    .replace('kind == "soft"', '"soft" == kind')
    .replace("view.hand.total < 18", "18 > view.hand.total")
    .replace("view.hand.total < 12", "(12 > view.hand.total)")
)
JAVA = """import cutcard.Player;
public class Ann extends Player {
    public String name() { return "Ann"; }
    public Object answer(String question, java.util.Map<String, Object> view) {
        int total = 0;
        for (Object card : (java.util.List<?>) view.get("hand")) total += card.hashCode() % 11;
        return question.equals("hit_me") ? total < 15 : 1;
    }
}"""
RENAMED, EDITED = "its code is that of a, but for", "most of its code is that of a"


@pytest.fixture
def flagged(tmp_path):
    with Store(tmp_path, create=True) as store:
        yield lambda work, teams=(): {
            flag.subject: flag.text
            for flag in copies_among(store, records(store, work, teams)).notes
        }


@pytest.mark.parametrize(
    ("copy", "words"),
    [
        (ORIGINAL, "its files are identical to those of a"),
        (ORIGINAL.replace('"', "'").replace("Ann", "Bob").replace("kind", "k"), RENAMED),
        (ORIGINAL.replace("11) and", "11,) \\\n and"), RENAMED),
        (ORIGINAL.replace("return len", "return (\nlen").replace("!= 1", "!= 1\n)"), RENAMED),
        (f"import math\nfrom os import path as p\n{ORIGINAL}", RENAMED),
        (f"# cutcard: cell 1\npass\n# cutcard: cell 2\n{ORIGINAL}", RENAMED),
        (ORIGINAL.replace("< 18", "< 19"), EDITED),
        (ORIGINAL.replace("kind =", "print(view)\n        kind ="), EDITED),
        (
            ORIGINAL + "def padding(a, b):\n    return [x * y for x in a for y in b if x > 3]",
            EDITED,
        ),
        ({"p.py": ORIGINAL, "unused.py": strategy(5, 40)}, "its files are identical to those of a"),
        ({"p.py": f"import big\n{ORIGINAL}", "big.py": "# padding\n" * 6000}, RENAMED),
        ({"p.py": f"import own\n{ORIGINAL}", "own.py": strategy(5, 40)}, EDITED),
        ({"p.py": "from deep.inner import *", "deep/inner.py": ORIGINAL}, RENAMED),
        ({"p.py": "__import__('in' + 'ner')", "inner.py": ORIGINAL}, EDITED),
        (TURNED, RENAMED),
    ],
    ids=range(15),
)
def test_a_copy_is_found_through_small_edits(flagged, copy, words):
    flags = flagged({"a": ORIGINAL, "b": copy, "c": strategy(1)})
    assert flags.keys() == {"a", "b"} and flags["b"].startswith(words)


def test_a_java_copy_with_its_own_name_is_found(flagged):
    flags = flagged({"a": {"Ann.java": JAVA}, "b": {"Bob.java": JAVA.replace("Ann", "Bob")}})
    assert flags["b"].startswith(RENAMED)


def test_what_students_honestly_share_is_no_copy(flagged):
    starter = starters(Blackjack())["my_player.py"].decode()
    chart = "CHART = " + repr({n: [*"HSDHSPHHSD"[n % 4 :]] for n in range(40)}) + "\n"
    work = {f"s{n}": strategy(n, 3 + n % 9) for n in range(20)}
    work |= {path.stem: path.read_text() for path in ROOT.glob("contestants/blackjack/*.py")}
    work |= {"starter": starter, "again": starter, "signed": f"# Mine\n{starter}"}
    work |= {f"chart{n}": chart + strategy(100 + n, 2) for n in range(2)}
    work |= {"ann": ORIGINAL, "her partner": ORIGINAL.replace("< 18", "< 19")}
    assert flagged(work, {"ann": "Red", "her partner": "Red"}) == {}


def test_a_turned_comparison_ends_with_its_statement():
    def shape(comparison):
        source = f"def f(hand):\n    low = {comparison}\n    count = len(hand)\n"
        return Given({}).print_of("p.py", source.encode()).shape

    assert shape("hand.total < 18") == shape("18 > hand.total") == shape("(18 >\n hand.total)")
    assert shape("hand.total < 18") != shape("hand.total > 18")


def test_code_that_is_pasted_from_the_handout_does_not_count():
    engine, own = strategy(1).encode(), ORIGINAL.encode()
    given = Given({"engine.py": engine})
    assert (
        given.print_of("p.py", engine).own_tokens == 0 and not given.print_of("p.py", engine).runs
    )
    assert (
        given.print_of("p.py", engine + own).own_tokens
        == given.print_of("p.py", own).own_tokens
        > 50
    )


def test_everyone_in_a_crowd_is_flagged_and_a_pair_is_found_beside_it(flagged):
    work = {f"same{n}": strategy(1, 4) for n in range(15)}
    work |= {f"near{n}": strategy(2, 4) + f"LUCKY = {n}" for n in range(15)}
    flags = flagged(work | {"a": strategy(3, 4), "b": strategy(3, 4) + "x = 1"})
    assert len(flags) == 32 and flags["b"] == f"{EDITED} (in p.py)"
    assert flags["same0"].endswith("same10, ... (in p.py)")


@pytest.mark.parametrize("use", ["", "import plot\n"])
def test_a_file_from_a_lecture_makes_nobody_a_copier(flagged, use):
    work = {f"s{n}": {"p.py": use + strategy(n, 3), "plot.py": strategy(99, 30)} for n in range(6)}
    assert flagged(work) == {}


def test_a_helper_that_only_two_share_is_named_however_it_is_split(flagged):
    head, *rules = strategy(99, 30).replace("\n        if", "\0        if").split("\0")
    thirds = {f"part{n}.py": "\n".join([head, *rules[10 * n : 10 * n + 10]]) for n in range(3)}
    work = {f"s{n}": strategy(n) for n in range(6)}
    work["a"] = {"p.py": "import search\n" + strategy(7), "search.py": strategy(99, 30)}
    work["b"] = {"p.py": "import part0, part1, part2\n" + strategy(8)} | thirds
    flags = flagged(work)
    assert flags.keys() == {"a", "b"} and flags["a"].endswith("that of b (in search.py)")
    assert all(name in flags["b"] for name in thirds) and "p.py" not in flags["b"]


def test_earlier_years_are_searched_but_never_run_marked_or_shown_to_students(tmp_path):
    ran = tmp_path / "ran"
    old = {"old/2025/x7/player.py": f"open({str(ran)!r}, 'w')\n{ORIGINAL}", "old/2025/x8.rar": "?"}
    grading = {"criteria": CRITERIA[:1], "earlier": ["old/2025"]}
    work = {"a.py": TURNED, "b.py": strategy(1)}
    sheet, grades = grade(course(tmp_path, work, old, grading, deals=2, rounds=2))
    assert grades["a"].flags == ("most of its code is that of x7 in 2025 (in a.py)",)
    assert [x.points for x in sheet.everyone] == [10, 10] and not grades["b"].flags
    files = read_tree(tmp_path / "results/league")
    assert {name for name in files if b"x7 in" in files[name]} == {
        *("grades.csv", "grades.json", "marks.html", "results.sqlite")
    }
    assert not ran.exists()
    with pytest.raises(ConfigError, match=r"grading\.earlier: there is no file or folder 2024"):
        grade(course(tmp_path, work, old, grading | {"earlier": "old/2024"}))
