"""A mark that is in doubt stays out of every upload, until the lines that it names settle it."""

import json
import zipfile
from dataclasses import replace

import pytest
import yaml

from classes import strategy
from courses import WEAK, course, grade
from cutcard import ConfigError
from cutcard.games.highlow import players as highlow_players
from cutcard.store.store import Store
from helpers import ROOT, cutcard, numbers_league, picker, player, write

LOADS = {"name": "Loads", "points": 60, "test": "loads"}
STYLE = {"name": "Style", "points": 40, "test": "manual", "from": "marks.csv", "columns": ["TA"]}
ANN, BOB = "ann_101_9001_p.py", "bob_102_9002_p.py"
EXPORT = "Student,ID,SIS User ID,Section,league (7)\n    Points Possible,,,,100\nAnn A,101,1,A,\nBob B,102,2,A,\n"


def small(folder, work, files=None, grading=(), **settings):
    grading = {"criteria": [LOADS]} | dict(grading)
    return course(
        folder, work, {"export.csv": EXPORT} | (files or {}), grading, deals=2, rounds=1, **settings
    )


def holding(grade):
    return {note.code: note.do for note in grade.notes if note.holds}


def paste(file, lines):
    settings = yaml.safe_load(file.read_text())
    for key, value in yaml.safe_load(lines).items():
        settings[key] = settings.get(key, {}) | value if isinstance(value, dict) else value
    file.write_text(yaml.safe_dump(settings))


def test_a_blank_manual_mark_is_in_no_upload_until_it_is_given(tmp_path):
    sheet = {"marks.csv": "id,TA\n101,30\n102,\n"}
    file = small(tmp_path, {ANN: WEAK, BOB: player()}, sheet, {"criteria": [LOADS, STYLE]})
    said = cutcard("grade", file, "--gradebook", tmp_path / "export.csv").stdout
    results = tmp_path / "results/league"
    bob = json.loads((results / "grades.json").read_text())["grades"][1]
    assert (bob["status"], bob["points"], bob["earned"]) == ("held", None, 60)
    assert [(x["code"], x["holds"], x["do"]) for x in bob["notes"]] == [
        ("no_manual_mark", True, None)
    ]
    assert [
        row.split(",")[-1] for row in (results / "gradebook.csv").read_text().splitlines()[2:]
    ] == ["90", ""]
    assert [path.name for path in (results / "feedback").iterdir()] == ["101.txt"]
    assert [
        name for name in zipfile.ZipFile(results / "feedback.zip").namelist() if "102" in name
    ] == []
    assert (
        said.index("1 mark is ready, and 1 is held")
        < said.rindex("102: Style")
        < said.index("upload this")
    )

    write(tmp_path, {"marks.csv": "id,TA\n101,30\n102,0\n"})
    assert grade(file)[1]["102"].points == 60 and (results / "feedback/102.txt").exists()


@pytest.mark.parametrize(
    ("penalty", "points"),
    [({"per_day": "10%"}, None), ("10%", 54), ({"per_day": "10%", "at_most": "10%"}, 54)],
)
def test_canvas_lateness_holds_a_mark_only_if_the_days_matter(tmp_path, penalty, points):
    work = {ANN: WEAK, "bob_LATE_102_9002_p.py": player()}
    file = small(tmp_path, work, grading={"late_penalty": penalty})
    grades = grade(file)[1]
    assert (grades["101"].points, grades["102"].points) == (60, points)
    if points is None:
        paste(file, holding(grades["102"])["lateness_assumed"].replace("1}", "3}"))
        assert grade(file)[1]["102"].points == 42


def test_a_penalty_with_no_way_to_know_lateness_is_refused_before_any_match(tmp_path):
    file = small(tmp_path, {"a.py": WEAK, "b.py": WEAK}, grading={"late_penalty": "10%"})
    with pytest.raises(
        ConfigError, match=r'nothing says which work was late.*id: "a", days_late: 1'
    ):
        grade(file)
    assert not (tmp_path / "results").exists()
    paste(file, 'contestants: [{id: "a", days_late: 1}]')
    assert [each.points for each in grade(file)[1].values()] == [54, 60]


def test_reviewed_releases_only_a_hold_that_was_shown(tmp_path):
    work = {"a.py": player(before="import not_installed_here"), "b.py": WEAK}
    file = small(tmp_path, work, grading={"reviewed": ["a"]})  # left from another assignment
    for _ in range(2):
        assert holding(grade(file)[1]["a"]) == {
            "module_missing": "cutcard grade league.yaml --again a"
        }
    assert grade(small(tmp_path, {}))[1]["a"].status == "held"
    released = grade(small(tmp_path, {}, grading={"reviewed": ["a"]}))[1]["a"]
    assert (released.status, released.points, released.notes) == ("graded", 0, ())


def test_a_mark_that_the_teacher_set_waits_only_if_the_work_has_changed_since(tmp_path):
    ruling = {"overrides": {"a": {"points": 5, "reason": "upheld"}}}
    file = small(tmp_path, {"a.py": player(before="import not_installed_here")}, grading=ruling)
    assert grade(file)[1]["a"].points == 5
    write(tmp_path, {"all/a.py": WEAK})
    held = grade(file)[1]["a"]
    assert (held.status, held.points, held.earned) == ("held", None, 60)
    paste(file, holding(held)["stale_override"])
    assert grade(file)[1]["a"].points == 5


def test_a_crash_and_a_copy_hold_nothing(tmp_path):
    work = {
        "crash.py": player(before="import signal; signal.raise_signal(11)"),
        "a.py": strategy(1, 4),
    }
    sheet, grades = grade(small(tmp_path, work | {"b.py": work["a.py"]}))
    assert [each.points for each in grades.values()] == [60, 60, 0] and not sheet.waiting
    [decision] = sheet.decisions
    assert not decision.holds and yaml.safe_load("\n".join(decision.lines)) == {
        "grading": {"reviewed": ["a", "b"]}
    }


def test_a_mean_keeps_two_decimals_whatever_a_classmate_was_given(tmp_path):
    rubric = {"criteria": [STYLE | {"columns": ["A", "B"]}]}
    for theirs in (2, 2.5):
        sheet = {"marks.csv": f"id,A,B\n101,3,4\n102,{theirs},2\n"}
        assert (
            grade(small(tmp_path, {ANN: WEAK, BOB: player()}, sheet, rubric))[1]["101"].points
            == 3.5
        )


def test_a_folder_whose_means_version_1_rounded_is_refused_until_the_file_says_how(tmp_path):
    style, sheet = STYLE | {"columns": ["A", "B"]}, {"marks.csv": "id,A,B\n101,3,4\n"}
    grade(small(tmp_path, {ANN: WEAK}, sheet, {"criteria": [style | {"round_to": 1}]}))
    stored = tmp_path / "results/league/grades.json"
    marks = json.loads(stored.read_text())
    del marks["grades"][0]["notes"]
    stored.write_text(json.dumps(marks))
    with pytest.raises(ConfigError, match="`round_to: 1` to keep its marks"):
        grade(small(tmp_path, {}, {}, {"criteria": [style]}))
    assert (
        grade(small(tmp_path, {}, {}, {"criteria": [style | {"round_to": 1}]}))[1]["101"].points
        == 4
    )


def test_a_sheet_whose_names_and_ids_disagree_is_refused_before_any_match(tmp_path):
    sheet = {"marks.csv": "id,name,TA\n101,Bob B,40\n102,Ann A,5\n"}
    file = small(
        tmp_path, {ANN: WEAK, BOB: player()}, sheet, {"criteria": [STYLE]}, roster="export.csv"
    )
    with pytest.raises(ConfigError, match=r"101 \(Bob B\), 102 \(Ann A\)"):
        grade(file)
    assert not (tmp_path / "results").exists()


def test_each_earlier_grading_that_differed_is_kept(tmp_path):
    results = tmp_path / "results/league"
    grade(small(tmp_path, {"a.py": WEAK}))
    grade(small(tmp_path, {}))
    assert not (results / "history").exists()
    write(results, {"feedback/a.txt": "Typed by a TA", "previous/grades.csv": "kept by version 1"})
    for name in ("league", "second", "third"):
        grade(small(tmp_path, {}, name=name))
    kept = [path.read_text() for path in results.glob("history/*/feedback/a.txt")]
    assert sorted(text.split(":")[0] for text in kept) == ["Typed by a TA", "league", "second"]
    assert (results / "previous/feedback/a.txt").read_text().startswith("second")
    assert "kept by version 1" in [
        path.read_text() for path in results.glob("history/*/grades.csv")
    ]


def test_a_copy_of_a_built_in_or_staff_player_needs_attention(tmp_path):
    source = (ROOT / highlow_players.__file__).read_text()
    pasted = source[: source.index("class Drone")] + source[source.index("class Swapper") :]
    work = {"paster.py": pasted, "honest.py": player("def make_move(self): return True", "highlow")}
    grades = grade(small(tmp_path / "1", work, game="highlow", rules=None))[1]
    assert "builtin:counter" in grades["paster"].urgent[0] and not grades["honest"].urgent

    staff = {"staff.py": strategy(3, 4)}
    file = small(
        tmp_path / "2",
        {"a.py": strategy(3, 4), "b.py": strategy(4, 4)},
        staff,
        opponents=["staff.py"],
    )
    grades = grade(file)[1]
    assert "opponent:staff" in grades["a"].urgent[0] and not grades["b"].urgent
    assert grades["a"].points == 60


def test_references_that_swap_places_on_a_resubmissions_deals_hold_only_that_mark(tmp_path):
    ends = {"points": 10, "test": "score", "zero_at": "low.py", "full_at": "high.py"}
    files = {"low.py": picker("return 1"), "high.py": picker("return 2")}
    settings = {
        "schedule": "gauntlet",
        "opponents": ["builtin:zero"],
        "deals": 2,
        "grading": {"criteria": [ends]},
    }
    file = numbers_league(tmp_path, {"a": 2, "b": 2}, files, **settings)
    assert grade(file)[1]["a"].points == 10
    write(tmp_path, {"b.py": picker("return 3")})
    with pytest.MonkeyPatch.context() as patch:
        real = Store.add

        def unlucky(store, terms, results):
            real(
                store,
                terms,
                [replace(x, seats=tuple(replace(s, score=1) for s in x.seats)) for x in results],
            )

        patch.setattr(Store, "add", unlucky)
        grades = grade(file)[1]
    assert grades["a"].points == 10 and holding(grades["b"]).keys() == {"ends_out_of_order"}
