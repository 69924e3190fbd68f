"""How sure each mark is, and the advice and summary that follow from the marks."""

import csv
import json
from dataclasses import replace
from functools import partial
from random import Random

import pytest

from courses import grade
from coverage_of_margins import cases, coverage
from cutcard.grading.marksheet import advice_on_deals, summary_of
from cutcard.grading.people import Person
from cutcard.grading.rubric.rubric import Override
from cutcard.publish.explain import explain
from cutcard.publish.marks import formats
from helpers import numbers_league, picker
from made_up import CRASH, NO_START, league_with, marked

WINS = "test: win_rate, against: builtin:zero"
SCORE = "test: score, zero_at: 0, full_at: 100"
NOISY = [Random(deal).gauss(50, 10) for deal in range(40)]


def margin(tmp_path, criteria, results, **settings):
    league = league_with(tmp_path, criteria, deals=len(results) // 2, **settings)
    return marked(league, s=results)["s"].margin


@pytest.mark.slow
@pytest.mark.parametrize("name", list(cases()))
def test_margins_cover_the_true_mark(tmp_path, name):
    case = cases()[name]
    covered = coverage(tmp_path, case, marks=400 if case.is_smooth else 100)
    assert 0.92 <= covered <= (0.98 if case.is_smooth else 1)


def test_the_margin_of_a_mean_is_students_interval_over_the_deals(tmp_path):
    by_deal = [40, 40, 45, 45, 50, 50, 55, 55, 60, 60]  # a standard error of 3.536, and t is 2.776
    assert margin(tmp_path, [f"points: 100, {SCORE}"], by_deal) == 9.82


def test_criteria_on_the_same_matches_add_in_full_and_others_add_less(tmp_path):
    def of(*keys):
        criteria = [f"name: C{n}, points: 50, {SCORE}{more}" for n, more in enumerate(keys)]
        return margin(tmp_path, criteria, NOISY)

    assert of("", "") == pytest.approx(2 * of(""), abs=0.02)
    first, second = of(", role: 1"), of(", role: 2")
    assert max(first, second) < of(", role: 1", ", role: 2") < 0.85 * (first + second)


@pytest.mark.parametrize(
    "test", [WINS, f"{WINS}, steps: {{80%: 10}}", "test: score, zero_at: 0, full_at: 1"]
)
def test_a_few_straight_wins_are_not_certain_and_many_nearly_are(tmp_path, test):
    assert margin(tmp_path, [f"points: 10, {test}"], [1] * 10) > 4
    assert margin(tmp_path, [f"points: 10, {test}"], [1] * 800) < 0.2


def test_a_step_or_a_requirement_in_doubt_puts_all_its_points_in_doubt(tmp_path):
    criteria = [
        f"name: Gate, points: 10, {WINS}, steps: {{10%: 4, 75%: 10}}",
        "name: After, points: 30, test: loads, requires: Gate",
    ]
    league = league_with(tmp_path, criteria, deals=20)
    wins = {"over": 32, "under": 28, "far": 16}
    results = {id_: [1] * n + [-1] * (40 - n) for id_, n in wins.items()}
    grades = marked(league, **results)
    assert {id_: (each.points, each.margin) for id_, each in grades.items()} == {
        "over": (40, 36),
        "under": (4, 36),
        "far": (4, 0),
    }
    assert [mark.margin for mark in grades["under"].criteria] == [6, 30]
    assert "Gate is a close call, with 6 of its points in doubt" in grades["under"].close_calls[0]


def test_a_close_call_needs_points_in_doubt(tmp_path):
    criteria = [
        f"name: Idle, points: 0, {WINS}, full_at: 75%",
        f"name: Gate, points: 0, {WINS}, full_at: 75%",
        "name: After, points: 30, test: loads, requires: Gate",
    ]
    grades = marked(league_with(tmp_path, criteria, deals=20), near=[1] * 32 + [-1] * 8)
    [call] = grades["near"].close_calls
    assert call.startswith("Gate is") and "0 of its points" not in call


@pytest.mark.parametrize(
    "settled", [{"excused": True}, {"override": Override(points=5, reason="appeal")}]
)
def test_a_mark_that_the_teacher_has_set_is_no_close_call(tmp_path, monkeypatch, settled):
    league = league_with(tmp_path, [f"points: 10, {WINS}, steps: {{75%: 10}}"], deals=20)
    results = [1] * 32 + [-1] * 8
    assert marked(league, near=results)["near"].close_calls
    monkeypatch.setattr("made_up.Person", partial(Person, **settled))
    near = marked(league, near=results)["near"]
    assert not near.close_calls and not near.criteria[0].borderline


def test_only_a_rare_fault_leaves_no_faults_in_doubt(tmp_path):
    league = league_with(tmp_path, ["points: 5, test: no_faults", "points: 5, test: loads"])
    grades = marked(
        league, clean=[1] * 20, once=[1] * 19 + [(0, CRASH)], often=[1, (0, CRASH)] * 10
    )
    assert {id_: x.margin for id_, x in grades.items()} == {"clean": 0, "once": 5, "often": 0}


def test_a_player_that_crashed_in_every_match_is_no_close_call(tmp_path):
    league = league_with(tmp_path, [f"points: 10, {WINS}, zero_at: 20%, full_at: 90%"], deals=5)
    grades = marked(league, crashed=[(-1, CRASH)] * 10, lost=[-1] * 10)
    assert (grades["crashed"].margin, grades["crashed"].close_calls) == (0, ())
    assert grades["lost"].margin > 3 and grades["lost"].close_calls


def test_with_too_few_deals_it_says_so_and_is_never_0(tmp_path):
    league = league_with(tmp_path, [f"points: 10, {SCORE}", "points: 5, test: loads"], deals=2)
    grades = marked(league, top=[500] * 4, mid=[30] * 4, empty=[(0, NO_START)] * 4)
    assert [(x.margin, x.too_few_deals) for x in grades.values()] == [
        (10, True),
        (7, True),
        (0, False),
    ]
    assert "too few deals" in formats.in_words(advice_on_deals(grades.values(), 0.3))


def test_a_few_faults_do_not_make_what_requires_none_look_certain(tmp_path):
    criteria = ["name: Runs, points: 2, test: no_faults", f"points: 9, {SCORE}, requires: Runs"]
    grades = marked(league_with(tmp_path, criteria, deals=2), crashed=[(0, CRASH)] * 4)
    assert (grades["crashed"].margin, grades["crashed"].too_few_deals) == (11, True)


def test_four_times_the_deals_halve_the_margins_and_no_number_is_promised(tmp_path):
    def played(deals):
        random, league = Random(3), league_with(tmp_path, [f"points: 100, {SCORE}"], deals=deals)
        results = {f"s{n}": [random.gauss(50, 15) for _ in range(2 * deals)] for n in range(10)}
        return list(marked(league, **results).values())

    few, many = played(20), played(80)
    advice = advice_on_deals(few, 2)
    assert (advice.wide, advice.deals, advice.narrowed) == (10, None, None)
    assert {each.deals_needed for each in few} == {None}
    assert 0.4 < sum(x.margin for x in many) / sum(x.margin for x in few) < 0.6
    assert advice_on_deals(played(400), 2) is None


def test_a_student_without_any_match_that_counts_is_held(tmp_path):
    grade = marked(league_with(tmp_path, [f"points: 100, {SCORE}"]), s=[])["s"]
    assert (grade.status, grade.notes[0].code) == ("held", "no_match_counts")


def test_the_summary_leaves_out_those_with_no_mark(tmp_path):
    league = league_with(tmp_path, [f"points: 100, {SCORE}"])
    a, b, c, d = marked(league, a=[90] * 4, b=[20] * 4, c=[10] * 4, d=[0] * 4).values()
    summary = summary_of([a, b, replace(c, points=40), replace(d, points=None)], ["score"])
    assert (summary.count, summary.mean, summary.median, summary.low) == (3, 50, 40, 20)
    assert (summary.criteria[0].mean, summary.criteria[0].high) == (40, 90)
    assert summary_of([], ["score"]).mean is None


def test_the_margin_is_in_every_output_for_the_teacher_and_in_none_for_students(tmp_path):
    criteria = [{"name": "Strength", "points": 50, "test": "score", "zero_at": 0, "full_at": 50}]
    grading = {"criteria": criteria, "late_penalty": "50%"}
    grading["overrides"] = {"set": {"points": 7, "reason": "appeal"}}
    file = numbers_league(
        tmp_path,
        {},
        {f"{id_}.py": picker("return 9") for id_ in ("a", "late", "set")} | {"none.rar": "Rar!"},
        contestants=["a.py", {"path": "late.py", "late": True}, "set.py", "none.rar"],
        schedule="gauntlet",
        opponents=["builtin:zero"],
        deals=5,
        rules={"noise": 20},
        grading=grading,
    )
    sheet, grades = grade(file)
    results, own = tmp_path / "results/league", grades["a"].margin
    assert own > 1 and grades["late"].margin == pytest.approx(own / 2, abs=0.01)
    assert (grades["set"].margin, grades["none"].margin) == (0, None)

    stored = json.loads((results / "grades.json").read_text())
    assert stored["grades"][0]["margin"] == own and stored["summary"]["count"] == 3
    assert stored["summary"]["criteria"][0]["name"] == "Strength"
    rows = list(csv.DictReader((results / "grades.csv").read_text().splitlines()))
    assert [row["margin"] for row in rows[::3]] == [str(own), ""]
    assert f"Its margin is {own:g}" in "\n".join(explain(results, "a"))
    table = formats.render(sheet, "table")
    assert f" {own:g}\n" in table and "leave `deals` out" in table
    assert "3 marks" in table
    assert "argin" not in (results / "feedback/a.txt").read_text()
    assert b"marks.html" not in (results / "feedback.zip").read_bytes()

    before = {name: (results / name).read_bytes() for name in ("grades.json", "marks.html")}
    grade(file)
    assert before == {name: (results / name).read_bytes() for name in before}
