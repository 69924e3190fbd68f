"""Work never plays a deal that its author could have seen, and nobody else's mark moves."""

import pytest

from courses import GOOD, WEAK, course, grade
from cutcard.publish.explain import explain
from cutcard.publish.site.pages import build_report
from cutcard.store.store import Store
from helpers import by_id, numbers_league, picker, run, write

pytestmark = pytest.mark.slow

GAUNTLET = {"schedule": "gauntlet", "opponents": ["builtin:zero"], "rules": {"noise": 1}}
SMALL = {"seats": 1, "deals": 5, "rounds": 20}


def deals_of(file):
    """Those that each player had in the last run."""
    found = {}
    with Store(file.parent / "results/league") as store:
        for fixture in store.fixtures(0):
            for id_ in fixture.players:
                found.setdefault(id_, set()).add(fixture.deal)
    return found


def report(file):
    build_report(file.parent / "results/league", file.parent / "site")


def appeal(file):
    explain(file.parent / "results/league", "b")


def test_a_resubmission_and_a_late_arrival_get_fresh_deals_and_no_other_mark_moves(tmp_path):
    file = course(tmp_path, {"a.py": GOOD, "b.py": WEAK}, **SMALL)
    _, before = grade(file)
    shown = deals_of(file)["a"]

    write(tmp_path, {"all/b.py": WEAK + "# again", "all/c.py": WEAK + "# late"})
    sheet, after = grade(file)
    deals = deals_of(file)
    assert deals["a"] == shown and after["a"] == before["a"] and sheet.warnings == ()
    assert deals["b"] == deals["c"] and len(deals["b"] - shown) == 5
    assert deals["reference:builtin:basic"] == shown | deals["b"]
    assert grade(file)[1] == after and run(file)[1] == 0


@pytest.mark.parametrize("summing", [{}, {"summary": "median"}, {"best": 2}])
def test_reference_players_are_compared_on_each_students_own_deals(tmp_path, summing):
    """A student who plays just as the reference does is level with it only on the same deals."""
    criteria = [
        {"points": 1, "test": "beats", "player": "staff.py"},
        {"points": 9, "test": "score", "zero_at": -10_000, "full_at": "staff.py"} | summing,
    ]
    files, grading = {"staff.py": GOOD}, {"criteria": criteria}
    file = course(tmp_path, {"a.py": GOOD, "b.py": WEAK}, files, grading, **SMALL)
    grade(file)
    write(tmp_path, {"all/b.py": GOOD + "# mended"})
    _, grades = grade(file)
    for each in grades.values():
        beats, strength = each.criteria
        assert "it scored 0.00 " in beats.reason and strength.points == 9
    assert grades["a"].criteria[1].reason != grades["b"].criteria[1].reason


@pytest.mark.parametrize("show", [report, appeal])
def test_a_changed_player_keeps_its_deals_only_until_they_are_shown(tmp_path, show):
    file = numbers_league(tmp_path, {"a": 3, "b": "1 / 0"}, **GAUNTLET)
    run(file)
    first = deals_of(file)
    write(tmp_path, {"a.py": picker("return 4")})
    run(file)
    assert deals_of(file) == first

    show(file)
    assert run(file)[1] == 0
    write(tmp_path, {"a.py": picker("return 5")})
    said = []
    run(file, warn=said.append)
    deals = deals_of(file)
    assert deals["a"].isdisjoint(first["a"]) and deals["b"] == first["b"] and not said


def test_going_back_to_older_files_does_not_bring_back_their_luck(tmp_path):
    file, seen = numbers_league(tmp_path, {"a": 3, "b": 2}, **GAUNTLET), set()
    for pick in 3, 4, 3:
        write(tmp_path, {"a.py": picker(f"return {pick}")})
        run(file)
        assert seen.isdisjoint(deals_of(file)["a"])
        seen |= deals_of(file)["a"]
        appeal(file)


def test_a_change_that_is_undone_unseen_or_an_absence_costs_nothing(tmp_path):
    file = numbers_league(tmp_path, {"a": 3, "b": 2}, **GAUNTLET)
    first = by_id(run(file)[0])["a"].score
    appeal(file)
    run(numbers_league(tmp_path, {"a": 4, "b": 2}, **GAUNTLET))
    run(numbers_league(tmp_path, {"a": 3, "b": 1}, **GAUNTLET))
    run(numbers_league(tmp_path, {"b": 1}, **GAUNTLET))
    appeal(file)
    standings, played = run(numbers_league(tmp_path, {"a": 3, "b": 1}, **GAUNTLET))
    assert by_id(standings)["a"].score == first and played == 0


def test_a_teachers_repairs_keep_the_deals(tmp_path):
    work = {"b/one.py": picker("return 1"), "b/two.py": picker("return 2")}

    def league(**entry):
        contestants = [{"id": "b", "path": "b", "player": "one.py"} | entry]
        return numbers_league(tmp_path, {}, work, contestants=contestants, **GAUNTLET)

    run(file := league())
    shown = deals_of(file)["b"]
    appeal(file)
    assert run(file, again=["b"])[1] and deals_of(file)["b"] == shown
    assert run(league(player="two.py"))[1] and deals_of(file)["b"] == shown
    run(league(id="renamed"))
    assert deals_of(file)["renamed"] == shown


def test_where_classmates_meet_only_the_changed_players_tables_are_dealt_afresh(tmp_path):
    file = numbers_league(tmp_path, {"a": 3, "b": 2, "c": 1}, schedule="round_robin")
    standings, _ = run(file)
    first = deals_of(file)
    appeal(file)
    write(tmp_path, {"c.py": picker("return 9")})
    assert run(file)[1] == standings.matches * 2 // 3
    deals = deals_of(file)
    assert deals["c"].isdisjoint(first["c"]) and deals["a"] & deals["b"] == first["a"] & first["b"]


def test_new_deals_bring_everyone_together_again(tmp_path):
    file = numbers_league(tmp_path, {"a": 3, "b": 2}, **GAUNTLET)
    run(file)
    appeal(file)
    write(tmp_path, {"a.py": picker("return 4")})
    run(file)
    earlier = set().union(*deals_of(file).values())
    run(file, new_deals=True)
    deals = deals_of(file)
    assert deals["a"] == deals["b"] and deals["a"].isdisjoint(earlier)


def test_a_student_who_practises_can_try_a_mended_player_on_the_same_deals(tmp_path):
    file = numbers_league(tmp_path, {"b": "1 / 0"}, practice={}, **GAUNTLET)
    run(file)
    first = deals_of(file)
    appeal(file)
    write(tmp_path, {"b.py": picker("return 4")})
    assert run(file)[1] and deals_of(file) == first


DRAWS = """
import random

def test_draw(student):
    student.call("mine:double", 1)
    drawn = random.random()
    assert drawn == 2

def test_double(student):
    assert student.call("mine:double", 1) == 2
"""


def test_a_teachers_tests_draw_other_numbers_for_changed_work(tmp_path):
    work = WEAK + "\ndef double(x): return 2 * x\n"
    grading = {"criteria": [{"points": 2, "test": "tests", "from": "hidden/test_it.py"}]}
    submissions = {"a/mine.py": work, "b/mine.py": work + "# mine"}
    file = course(tmp_path, submissions, {"hidden/test_it.py": DRAWS}, grading, **SMALL)
    _, before = grade(file)
    write(tmp_path, {"all/b/mine.py": work + "# again"})
    _, after = grade(file)
    assert before["a"].criteria == before["b"].criteria == after["a"].criteria
    assert after["b"].criteria != before["b"].criteria
