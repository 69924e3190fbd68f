"""From the kit to the gradebook, and the appeal after it."""

import csv
import os
import shlex
import signal
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from courses import CRITERIA, GOOD, WEAK, course, grade, marks_on_disk
from cutcard import ConfigError, RunnerError
from cutcard.match import blame
from cutcard.programs.snapshots import read_tree
from cutcard.publish.marks import writing
from cutcard.store.store import Store
from helpers import CUTCARD, Gate, betting, cutcard, cutcard_json, player, write


@pytest.mark.slow
def test_a_regrade_plays_one_student_and_moves_no_other_mark(tmp_path):
    file = course(
        tmp_path,
        {"a.py": GOOD, "b.py": WEAK, "c.py": "broken("},
        seed=None,
        opponents=["builtin:random"],
        seats=2,
    )
    first, before = grade(file)
    results = tmp_path / "results/league"
    with Store(results) as store:
        old_matches = set(store.played())
    old_files = marks_on_disk(results)
    assert first.warnings == () and first.changes is None

    write(tmp_path, {"all/c.py": WEAK + "# at last"})
    second, after = grade(file)
    with Store(results) as store:
        assert {row.player for row in store.seats() if row.match not in old_matches} == {
            "c",
            "builtin:random",
            "reference:builtin:drone",  # who sit its new deals too
            "reference:builtin:basic",
        }
    assert (after["a"], after["b"]) == (before["a"], before["b"]) and after["c"].points >= 30
    assert [(each.id, each.before, each.after) for each in second.changes] == [
        ("c", 0, after["c"].points)
    ]
    assert second.warnings == () and grade(file)[1] == after
    assert read_tree(results / "previous") == old_files

    fresh, anew = grade(file, new_deals=True)
    assert fresh.warnings == () and anew["b"].criteria != after["b"].criteria
    assert grade(file)[1] == anew


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.slow
def test_an_interrupted_regrade_leaves_the_old_marks_whole(tmp_path, how):
    gate = Gate(tmp_path)
    file = course(tmp_path, {"a.py": GOOD, "b.py": WEAK}, plugins=gate.plugins)
    grade(file)
    gate.close()
    results = tmp_path / "results/league"
    old = marks_on_disk(results)
    write(tmp_path, {"all/b.py": player()})
    with subprocess.Popen(
        [*CUTCARD, "grade", file],
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(2, signal.SIG_DFL),
    ) as runner:
        gate.wait()
        runner.send_signal(how)
    assert runner.returncode in (130, -9) and marks_on_disk(results) == old and len(old) == 6


def test_outputs_are_replaced_together_wherever_the_writing_stops(tmp_path, monkeypatch):
    old = {"grades.json": b"1", "grades.csv": b"1", "gradebook.csv": b"1", "feedback/a.txt": b"1"}
    new = {"grades.json": b"2", "grades.csv": b"2", "feedback/b.txt": b"2"}
    outcomes = set()
    for stop in range(16):
        folder, calls = write(tmp_path / str(stop), old), iter(range(99))

        def failing(real, stop=stop, calls=calls):
            def call(*arguments):
                if next(calls) == stop:
                    raise SystemExit  # as a kill would, this skips our own tidying up
                return real(*arguments)

            return call

        with monkeypatch.context() as patch:
            for name in ("rename", "replace", "fsync"):
                patch.setattr(os, name, failing(getattr(os, name)))
            try:
                writing.publish(folder, new)
            except SystemExit:
                writing.finish(folder)
        assert marks_on_disk(folder) in (old, new)
        outcomes.add(marks_on_disk(folder) == new)
    assert outcomes == {True, False}


def test_lateness_overrides_and_excuses_have_their_own_columns(tmp_path):
    def attempt(user, time):
        return f"HW_{user}_attempt_2026-06-09-{time}_p.py"

    submissions = {
        attempt("early", "14-20-59"): GOOD,
        attempt("late", "14-21-00"): GOOD,
        attempt("lucky", "15-00-00"): "x(",
    }
    grading = {"due": "2026-06-09 14:20 +08:00", "late_penalty": "25%", "excused": ["ILL"]}
    grading["overrides"] = {"lucky": {"points": 80, "reason": "=appeal upheld"}}
    roster = "Username,Name\nearly,=1+1\nlate,B\nlucky,C\nill,D\nabsent,E\x1b[2J\n"
    file = course(tmp_path, submissions, {"r.csv": roster}, grading, roster="r.csv")
    text = cutcard("grade", file).stdout
    rows = {
        row["id"]: row
        for row in csv.DictReader((tmp_path / "results/league/grades.csv").read_text().splitlines())
    }
    full = float(rows["early"]["points"])
    assert (
        float(rows["late"]["late_penalty"]) == round(full / 4, 2) and rows["late"]["late"] == "true"
    )
    assert (rows["lucky"]["override"], rows["lucky"]["points"], rows["lucky"]["Loads"]) == (
        "80.0",
        "80.0",
        "0.0",
    )
    assert [(rows[i]["status"], rows[i]["points"]) for i in ("ill", "absent")] == [
        ("excused", ""),
        ("missing", ""),
    ]
    assert rows["early"]["name"] == "'=1+1" and "\x1b" not in text and "appeal upheld" in text


def test_a_close_call_that_may_jump_is_flagged_and_promised_no_number_of_deals(tmp_path):
    criteria = [{"points": 5, "test": "beats", "player": "builtin:never_bust"}]
    near = player("def hit_me(self, view): return view.hand.total < (18 if view.hand.soft else 13)")
    file = course(
        tmp_path,
        {"near.py": near, "same.py": WEAK.replace("17", "(18 if view.hand.soft else 12)")},
        grading={"criteria": criteria},
        scoring="luck_adjusted",
    )
    grades = grade(file)[1]
    [mark] = grades["near"].criteria
    assert (mark.points, mark.borderline) == (0, True)
    assert (grades["near"].notes[0].code, mark.more_deals) == ("close_call", None)
    assert (
        not grades["same"].criteria[0].borderline
        and "builtin:never_bust" in grades["same"].flags[0]
    )


@pytest.mark.slow
def test_a_substituted_move_fails_no_faults_and_can_be_appealed(tmp_path):
    zero = betting("if view.chips < 998: return 0")
    file = course(tmp_path, {"s.py": zero}, on_invalid_move="substitute")
    assert [mark.points for mark in grade(file)[1]["s"].criteria[:2]] == [10, 0]
    text = cutcard("explain", file, "S").stdout
    words = shlex.split(next(line for line in text.splitlines() if "cutcard check" in line))[1:]
    assert "answered 0" in cutcard(*words, status=1).stdout
    assert (
        "no fault"
        in cutcard(*words[:2], write(tmp_path, {"fixed.py": GOOD}) / "fixed.py", *words[2:]).stdout
    )
    with Store(tmp_path / "results/league") as store:
        deal = store.match(next(iter(store.played())))[1].deal
    assert all(
        secret not in text + Path(words[-1]).read_text() for secret in (deal, "a seed too long")
    )


@pytest.mark.slow
def test_an_expulsion_after_substituted_moves_is_the_fault_that_is_reproduced(tmp_path):
    source = betting("self.n = getattr(self, 'n', 0) + 1\nif self.n < 4: return 0\n1 / 0")
    file = course(tmp_path, {"s.py": source}, on_invalid_move="substitute")
    grade(file)
    commands = [
        line
        for line in cutcard("explain", file, "s").stdout.splitlines()
        if "cutcard check" in line
    ]
    said = [cutcard(*shlex.split(command)[1:], status=1).stdout for command in commands[::2]]
    assert "round 4 (exception)" in said[0] and "round 1 (invalid_move)" in said[1]


def test_a_rubric_test_from_a_plugin(tmp_path):
    plugin = """
from cutcard.core import hookimpl
from cutcard.rubric import Mark, RubricTest
class Named(RubricTest):
    name = "named"
    def read(self, options): return options.require("word", str)
    def mark(self, word, evidence): return Mark(word in evidence.tally.name, "by its name")
@hookimpl
def cutcard_rubric_tests(): return [Named()]
"""
    criteria = [{"points": 3, "test": "named", "word": "thumb"}]
    file = course(
        tmp_path,
        {"a.py": GOOD, "b.py": WEAK},
        {"p.py": plugin},
        {"criteria": criteria},
        plugins=["p.py"],
    )
    assert [each.points for each in grade(file)[0].grades] == [3, 0]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"deals": 1}, "deals: must be at least 2"),
        ({"rules": None}, "rules.max_bet: is needed"),
        ({"grading": {"excused": ["nobody"]}}, "nobody is not one student's id"),
        ({"grading": {"late_penalty": "ten"}}, "must be a percentage"),
        ({"grading": {"due": "2026-06-09"}}, "must be a day and a time"),
        ({"grading": {"overrides": {"a": {"points": 5}}}}, "reason: is missing"),
        ({"grading": {"criteria": [{"points": 5, "test": "beets"}]}}, "did you mean beats?"),
        (
            {"grading": {"criteria": [{"points": 5, "test": "score", "zero_at": 5, "full_at": 1}]}},
            "must be above zero_at",
        ),
        (
            {
                "grading": {
                    "criteria": [
                        {"points": 5, "test": "manual", "from": "m.csv", "columns": ["TA1"]}
                    ]
                }
            },
            "m.csv:2: 7 is not from 0 to 5",
        ),
        ({"grading": {"overrides": {"a": None}}}, "overrides.a: has no value"),
        ({"grading": {"overrides": {"a": {"reason": "x"}}}}, "points: is missing"),
        ({"roster": "gone.csv"}, "cannot read"),
    ],
)
def test_what_would_give_bad_marks_is_refused_before_any_match(tmp_path, settings, words):
    file = course(tmp_path, {"a.py": GOOD}, {"m.csv": "id,TA1\na,7"}, **settings)
    with pytest.raises(ConfigError, match=words):
        grade(file)
    assert not (tmp_path / "results").exists()


@pytest.mark.slow
def test_grading_requires_the_sandbox(tmp_path):
    file = course(tmp_path, {"a.py": GOOD}, sandbox=None)
    assert "sandbox" in cutcard("grade", file, env={"CUTCARD_MASK": "seccomp"}, status=2).stderr
    assert not (tmp_path / "results").exists()


def test_no_marks_are_written_if_the_teachers_own_opponent_is_expelled(tmp_path):
    file = course(
        tmp_path, {"a.py": GOOD}, {"ours.py": betting("1 / 0")}, opponents=["ours.py"], seats=2
    )
    with pytest.raises((ConfigError, RunnerError), match="opponent:ours was expelled"):
        grade(file)
    assert not marks_on_disk(tmp_path / "results/league")


@pytest.mark.slow
def test_a_student_whose_play_crashes_an_opponent_is_flagged_and_stops_nobody(tmp_path):
    fragile = player("def notify_bet(self, bet, seat): assert bet != 7")
    submissions = {"a.py": GOOD, "b.py": betting("return 7")}
    grades = grade(
        course(
            tmp_path, submissions, {"ours.py": fragile}, opponents=["ours.py"], seats=2, rounds=40
        )
    )[1]
    assert "opponent:ours was expelled in match" in grades["b"].flags[0]
    assert not any("expelled" in flag for flag in grades["a"].flags)


@pytest.mark.slow
def test_the_teachers_own_files_are_never_replaced_or_given_to_students(tmp_path):
    file = course(tmp_path, {"a.py": GOOD}, {"previous/2025.txt": "", "out/results.sqlite": ""})
    with pytest.raises(ConfigError, match="would replace"):
        grade(file, out=tmp_path)
    assert "students must not get" in cutcard("kit", file, tmp_path / "out", status=2).stderr
    cutcard("kit", file, tmp_path / "kit")
    assert "must not get" in cutcard("kit", file, tmp_path / "kit", "--gradescope", status=2).stderr


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.slow
def test_new_deals_that_are_interrupted_are_not_kept(tmp_path, how):
    gate = Gate(tmp_path)
    file = course(tmp_path, {"a.py": WEAK}, plugins=gate.plugins, rounds=20)
    before = grade(file)[1]
    gate.close()
    with subprocess.Popen(
        [*CUTCARD, "grade", file, "--new-deals"],
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(2, signal.SIG_DFL),
    ) as runner:
        gate.wait()
        runner.send_signal(how)
    gate.open()
    sheet, after = grade(file)
    assert after == before and sheet.warnings == ()


@pytest.mark.slow
def test_new_deals_whose_marks_cannot_be_written_are_not_kept(tmp_path):
    file = course(tmp_path, {"a.py": WEAK}, rounds=20, deals=2)
    before = grade(file)[1]
    (obstacle := tmp_path / "results/league/.marks-ready").touch()
    with pytest.raises(RunnerError, match="the old ones stand"):
        grade(file, new_deals=True)
    obstacle.unlink()
    sheet, after = grade(file)
    assert after == before and sheet.changes == ()


@pytest.mark.slow
def test_a_grading_that_dies_before_it_has_said_what_moved_says_so_next_time(tmp_path):
    file = course(tmp_path, {"a.py": "broken("}, grading={"criteria": CRITERIA[:1]}, rounds=5)
    grade(file)
    write(tmp_path, {"all/a.py": WEAK})
    with pytest.raises(ZeroDivisionError):
        grade(file, show=lambda sheet: 1 / 0)
    assert b"Mark: 10" in marks_on_disk(tmp_path / "results/league")["feedback/a.txt"]
    assert [(each.before, each.after) for each in grade(file)[0].changes] == [(0, 10)]
    assert grade(file)[0].changes == ()


@pytest.mark.slow
def test_a_fault_that_the_machine_caused_is_flagged_and_can_be_played_again(tmp_path):
    with pytest.MonkeyPatch.context() as patch:
        real = Store.add

        def with_a_signal(store, terms, results):
            fault = blame.for_ending(-15, "", blame.STARTING, terms.limits, True).at(0, -1)
            hit = [
                replace(r, seats=(replace(r.seats[0], fault=fault),))
                if r.seats[0].player != "b"
                else r
                for r in results
            ]
            real(store, terms, hit)

        patch.setattr(Store, "add", with_a_signal)
        file = course(
            tmp_path,
            {"a.py": WEAK, "b.py": betting("os.kill(os.getpid(), 15)")},
            grading={"criteria": CRITERIA[:3]},
            rounds=40,
        )
        with pytest.raises(ConfigError, match="use --again reference:builtin:drone"):
            grade(file)
    grades = grade(file, again=["drone"])[1]
    assert grades["a"].criteria[1].points == 0
    assert all(grades[id_].notes[0].do.endswith(f"--again {id_}") for id_ in "ab")
    assert [each.status for each in grades.values()] == ["held", "held"]
    sheet = cutcard_json("grade", file, "--again", "A")
    assert [each["id"] for each in sheet["changes"]] == ["a"] and not sheet["grades"][0]["urgent"]
    assert "no entrant z" in cutcard("run", file, "--again", "z", status=2).stderr
