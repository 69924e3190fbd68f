"""Steps, medians, the best few and `requires`: who could game each, and whom it could wrong."""

import re

import pytest

from cutcard import ConfigError
from cutcard.grading.rubric.criterion import standing_alone
from made_up import CRASH, NO_START, league_with, marked, points_of

WINS = "points: 25, test: win_rate, against: builtin:zero"
SCORE = "points: 10, test: score, zero_at: 0, full_at: 100"


def record(wins, out_of):
    return [1] * wins + [-1] * (out_of - wins)


def test_feedback_says_which_step_was_reached_and_what_the_next_needs(tmp_path):
    league = league_with(tmp_path, [f"{WINS}, steps: {{90%: 25, 70%: 15}}"])
    grades = marked(league, low=record(13, 20), mid=record(17, 20), top=record(18, 20))
    assert points_of(grades) == {"low": [0], "mid": [15], "top": [25]}
    low, mid, top = (grades[id_].criteria[0].reason for id_ in ("low", "mid", "top"))
    assert low.endswith("which reaches no step; the first needs 70%, for 15 points")
    assert mid.startswith("it won 85.0% of its meetings with zero")
    assert mid.endswith("the step, 70%, for 15 points; the next needs 90%, for 25 points")
    assert top.endswith("which reaches the top step, 90%, for 25 points")


@pytest.mark.parametrize(
    ("step", "wins", "out_of"),
    [("70%", 14, 20), ("57%", 57, 100), ("66.7%", 4, 6), ("33.33%", 2, 6), ("66,67 %", 4, 6)],
)
def test_a_student_who_is_exactly_on_a_step_reaches_it(tmp_path, step, wins, out_of):
    league = league_with(tmp_path, [f"{WINS}, steps: {{'{step}': 25}}"])
    grades = marked(league, on=record(wins, out_of), under=record(wins - 1, out_of))
    assert points_of(grades) == {"on": [25], "under": [0]}


def test_a_score_reaches_the_step_that_it_is_shown_on(tmp_path):
    league = league_with(tmp_path, ["points: 3, test: score, steps: {-1: 1, 0.8: 3}"])
    grades = marked(league, sum=[0.1 + 0.7] * 4, shown=[0.796] * 4, under=[0.794] * 4)
    assert points_of(grades) == {"sum": [3], "shown": [3], "under": [1]}
    assert "scored 0.79 points a match" in grades["under"].criteria[0].reason


def test_an_empty_file_reaches_no_step_however_low(tmp_path):
    criteria = [f"{WINS}, steps: {{0%: 5, 50%: 25}}", "points: 4, test: rank, steps: {1: 4, 9: 2}"]
    grades = marked(league_with(tmp_path, criteria), empty=[(-1, NO_START)] * 4, lost=[-2] * 4)
    assert points_of(grades) == {"empty": [0, 0], "lost": [5, 2]}


def test_students_who_share_a_rank_reach_the_same_step(tmp_path):
    league = league_with(tmp_path, ["points: 9, test: rank, steps: {1: 9, 2: 6, 3: 3}"])
    grades = marked(league, a=[3] * 4, b=[2] * 4, c=[2] * 4, d=[1] * 4)
    assert points_of(grades) == {"a": [9], "b": [6], "c": [6], "d": [0]}
    assert "the next needs rank 1, for 9 points" in grades["c"].criteria[0].reason


@pytest.mark.parametrize("summary", ["summary: median", "best: 3"])
def test_crashing_out_of_a_bad_match_does_not_drop_it(tmp_path, summary):
    good, bad = [90, 50], [20, 20, 20, 20]
    league = league_with(tmp_path, [f"{SCORE}, {summary}"])
    grades = marked(league, honest=good + bad, quitter=good + [(0, CRASH)] * 4)
    expected = {"summary: median": ([2], [0]), "best: 3": ([5.33], [4.67])}[summary]
    assert (points_of(grades)["honest"], points_of(grades)["quitter"]) == expected


def test_one_crash_costs_an_honest_student_nothing_of_a_median_or_the_best_few(tmp_path):
    criteria = [f"name: M, {SCORE}, summary: Median", f"name: B, {SCORE}, best: 2"]
    grade = marked(league_with(tmp_path, criteria), s=[80, 60, 40, (-1000, CRASH)])["s"]
    assert [mark.points for mark in grade.criteria] == [5, 7]  # halfway between the middle two
    assert "50.00 points a match in its median match" in grade.criteria[0].reason
    assert "70.00 points a match in its best 2 matches" in grade.criteria[1].reason


def test_a_player_that_sets_an_end_is_measured_as_the_student_is(tmp_path):
    criterion = "points: 10, test: score, zero_at: 0, full_at: builtin:zero, best: 1, role: 2"
    results = {"s": [99, 10, 99, 20], "reference:builtin:zero": [70, 40, 70, 0]}
    assert marked(league_with(tmp_path, [criterion]), **results)["s"].points == 5


def test_a_requirement_cannot_be_skipped_even_through_a_chain(tmp_path):
    criteria = [
        f"name: Last, {SCORE}, requires: middle",
        f"name: Middle, {WINS}, full_at: 50%, requires: Clean",
        "name: Clean, points: 0, test: no_faults",
    ]
    grades = marked(league_with(tmp_path, criteria), clean=[100] * 4, rash=[200] * 3 + [(0, CRASH)])
    assert points_of(grades) == {"clean": [10, 25, 0], "rash": [0, 0, 0]}
    said = "it counts only with full points for Middle. It would then give 10: it scored 150.00"
    assert grades["rash"].criteria[0].reason.startswith(said)


def test_points_that_are_shown_as_full_meet_a_requirement(tmp_path):
    criteria = [f"name: First, {SCORE}", "points: 5, test: loads, requires: First"]
    grades = marked(league_with(tmp_path, criteria), shown=[99.96] * 4, short=[99.9] * 4)
    assert points_of(grades) == {"shown": [10, 5], "short": [9.99, 0]}


def test_what_requires_a_manual_mark_waits_for_it_and_stays_out_of_an_autograder(tmp_path):
    criteria = [
        "name: Report, points: 5, test: manual, from: none.csv, columns: [TA]",
        f"name: Strength, {SCORE}, requires: Report",
        "name: After, points: 1, test: loads, requires: Strength",
        "name: Loads, points: 1, test: loads",
    ]
    league = league_with(tmp_path, criteria)
    pending = [mark.pending for mark in marked(league, s=[100] * 4)["s"].criteria]
    assert pending == [True, True, True, False]
    automatic = [each for each in league.rubric.criteria if each.test.automatic]
    assert [each.name for each in standing_alone(automatic)] == ["Loads"]


@pytest.mark.parametrize(
    ("criterion", "said"),
    [
        (f"{WINS}, steps: {{70%: 25, 90%: 15}}", "steps: are out of order: 90% is harder than 70%"),
        ("points: 5, test: rank, steps: {1: 2, 9: 5}", "rank 1 is harder than rank 9"),
        (f"{WINS}, steps: {{70%: 5, 70.0%: 25}}", "70% and 70.0% are the same step"),
        (f"{WINS}, steps: {{0.7: 25}}", "steps: 0.7 must be a percentage"),
        (f"{WINS}, steps: {{70%: 30}}", "70% must give from 0 to the criterion's 25 points"),
        (f"{WINS}, steps: [70%, 90%]", "steps: must be like {LEVEL: POINTS}"),
        (f"{WINS}, steps: {{}}", "steps: must be like {LEVEL: POINTS}"),
        (f"{SCORE}, steps: {{5: 10}}", "zero_at: cannot go with `steps`"),
        (f"{SCORE}, best: 21", "best: is 21, but a student plays 20 matches;"),
        (f"{SCORE}, best: 11, role: 2", "best: is 11, but a student plays 10 matches in seat 2"),
        (f"{SCORE}, best: 0", "best: must be at least 1"),
        (f"{SCORE}, best: 2, summary: median", "cannot go with `summary: median`"),
        (f"{SCORE}, summary: medain", "did you mean median?"),
        (f"{WINS}, best: 2", "best: unknown key"),
        (f"{WINS}, role: fox", "role: tiny has no role fox; give a seat's number, from 1 to 2"),
        (f"{WINS}, role: 3", "role: tiny has no role 3"),
        (f"{WINS}, requires: Frist", "no criterion is called Frist; did you mean First?"),
        (f"name: A, {WINS}, requires: a", "requires: goes in a circle: A requires A"),
    ],
)
def test_a_bad_scheme_is_refused_with_its_line(tmp_path, criterion, said):
    with pytest.raises(ConfigError, match=rf"league.yaml:4: .*{re.escape(said)}"):
        league_with(tmp_path, ["name: First, points: 1, test: loads", criterion])


def test_a_circle_is_spelled_out(tmp_path):
    criteria = [f"name: {a}, points: 1, test: loads, requires: {b}" for a, b in ("AB", "BC", "CA")]
    with pytest.raises(ConfigError, match=r":3: .*A requires B requires C requires A"):
        league_with(tmp_path, criteria)


def test_a_role_that_a_student_would_never_have_is_refused(tmp_path):
    league_with(tmp_path, [f"{WINS}, role: 1"], rotation="none")
    with pytest.raises(ConfigError, match=r":3: .*not every student plays in seat 2"):
        league_with(tmp_path, [f"{WINS}, role: 2"], rotation="none")


def test_steps_that_stop_short_of_the_points_are_a_warning(tmp_path):
    league = league_with(tmp_path, [f"name: Fox, {WINS}, steps: {{70%: 15}}"])
    [note] = league.notes
    assert (note.code, note.facts) == ("short_steps", {"criterion": "Fox", "top": 15, "points": 25})
    assert note.text == "Fox: its top step gives 15 of its 25 points"
