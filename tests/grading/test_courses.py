"""A made-up class, from each platform's download back to its gradebook and its feedback upload."""

import csv
import io
import json
import re
import zipfile

import pytest

from courses import CRITERIA, GOOD, WEAK, course, grade
from cutcard import ConfigError, load_league
from cutcard.programs.snapshots import read_tree
from helpers import ROOT, betting, cutcard, cutcard_json, player, write, zipped

pytestmark = pytest.mark.slow

ORIGINAL = player("""
    name = "Mine"
    def make_bet(self, view):
        stake = 7 if view.chips > 1003 else 3  # more when ahead
        return min(stake, view.max_bet)
    def hit_me(self, view):
        weak = view.dealer.points in (3, 4, 6)
        limit = 13 if weak else 16
        return view.hand.total < limit
""")
RENAMED = (
    ORIGINAL.replace("view", "state").replace("stake", "amount").replace("Mine", "Yours")
    .replace("more when ahead", "my own idea").replace("(3, 4, 6)", "(\n3,\n4, 6)")
    .replace("        weak =", '        """Found by trial."""\n        weak =')
)  # fmt: skip
NOTEBOOK = json.dumps(
    {
        "cells": [
            {"cell_type": "code", "source": s} for s in (["%pip install x"], WEAK.splitlines(True))
        ]
    }
)
CRASH = betting("1 / 0")
NAMES = ["Ada", "Ben", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy", "Jo"]
TEAMS = {"Ada": "Team Red", "Ben": "Team Red", "Cy": "Team Blue", "Di": "Team Blue"}
STYLE = {
    "name": "Style",
    "points": 20,
    "test": "manual",
    "from": "m.csv",
    "columns": "TA",
    "comments": "Remarks",
}
BONUS = {"name": "Bonus", "points": 5, "test": "loads", "extra": True}
POLICY = {"per_day": "10%", "grace": "15min", "at_most": "25%"}
# Of 50, with 5 extra: Red has an `add` for Ben, Blue crashes, Ed is late, and Flo has an extension.
MARKS = {"Ada": 55, "Ben": 52, "Cy": 35, "Di": 35, "Flo": 55, "Gus": 55, "Hal": 55, "Ivy": 55}


def graded(folder, ids, download, gradebook, files=None, more=None, **settings):
    sheet = "id,TA,Remarks\n" + "".join(
        f"{ids[n]},20,Well done {n}\n" for n in NAMES if n not in ("Ada", "Di", "Jo")
    )
    grading = {
        "criteria": [*CRITERIA[:2], STYLE, BONUS],
        "late_penalty": POLICY,
        "extensions": {ids["Flo"]: "2 days"},
        "overrides": {ids["Ben"]: {"add": -3, "reason": "missed the demonstration"}},
    } | (more or {})
    files = {"d.zip": zipped(download), "book.csv": gradebook, "m.csv": sheet, **(files or {})}
    file = course(
        folder, {}, files, grading, submissions="d.zip", rounds=5, deals=2, name="HW", **settings
    )
    sheet = cutcard_json("grade", file, "--gradebook", folder / "book.csv")
    grades = {name: next(g for g in sheet["grades"] if g["id"] == ids[name]) for name in NAMES}
    assert sheet["out_of"] == 50 and not sheet["unmatched"] and grades["Jo"]["status"] == "missing"
    assert {name: grades[name]["team"] for name in TEAMS} == TEAMS
    assert (
        f"its code is that of {grades['Ivy']['entrant']}, but for names"
        in grades["Hal"]["urgent"][0]
    )
    assert not any(grades[name]["urgent"] for name in ("Ada", "Ben", "Gus"))
    out = folder / "results/league"
    rows = list(csv.DictReader(io.StringIO((out / "gradebook.csv").read_text())))
    with zipfile.ZipFile(out / "feedback.zip") as archive:
        return grades, rows, {name: archive.read(name) for name in archive.namelist()}


def test_a_canvas_class(tmp_path):
    ids = {name: str(101 + n) for n, name in enumerate(NAMES)}
    download = {
        "teamred_101_9001_player.py": GOOD,
        "teamblue_104_9002_work.zip": zipped({"p.py": CRASH, "report.pdf": "%PDF"}),
        "sampleed_LATE_105_9003_p.py": player("name = 'e'"),
        "sampleflo_LATE_106_9004_p.py": player("name = 'f'"),
        "samplegus_107_9005_p.ipynb": NOTEBOOK,
        "samplehal_108_9006_p.py": ORIGINAL,
        "sampleivy_109_9007_mine.py": RENAMED,
    }
    book = "Student,ID,SIS Login ID,Section,HW (7006)\n    Points Possible,,,,10.00\n"
    book += "".join(f'"Sample, {n}",{ids[n]},s{ids[n]},A,{"EX" * (n == "Gus")}\n' for n in NAMES)
    groups = "name,canvas_user_id,group_name\n" + "".join(
        f'"Sample, {n}",{ids[n]},{t}\n' for n, t in TEAMS.items()
    )
    grades, rows, upload = graded(tmp_path, ids, download, book, {"g.csv": groups}, teams="g.csv")
    for name in ("Ed", "Flo"):
        assert [x["code"] for x in grades[name]["notes"] if x["holds"]] == ["lateness_assumed"]
    assert [row["HW (7006)"] for row in rows if row["ID"] in ("105", "106")] == ["", ""]
    told = [{"id": id_, "days_late": 1} for id_ in ("105", "106")]
    _, rows, upload = graded(tmp_path, ids, download, book, {}, teams="g.csv", contestants=told)

    # Canvas's import goes by the ID, and takes a number or EX.
    expected = {ids[n]: f"{mark / 5:g}" for n, mark in (MARKS | {"Ed": 49.5}).items()}
    assert {row["ID"]: row["HW (7006)"] for row in rows[1:]} == expected | {"107": "EX", "110": ""}

    # Its re-upload takes a name's first two numbers for a user and one of that user's attachments,
    # gives the file that attachment's name, and shows it to the user's whole group.
    attachments = dict(re.search(r"_(\d+_\d+)_(.*)", name).groups() for name in download)
    seen = {}
    for name, data in upload.items():
        user, attachment = [part for part in name.split("_") if part.isdecimal()][:2]
        if attachments[f"{user}_{attachment}"].endswith(".zip"):
            data = zipfile.ZipFile(io.BytesIO(data)).read("feedback.txt")
        owner = NAMES[int(user) - 101]
        seen |= {
            n: data.decode() for n in NAMES if n == owner or TEAMS.get(n, 1) == TEAMS.get(owner)
        }
    assert set(seen) == set(NAMES) - {"Jo", "Gus"} and "ZeroDivisionError" in seen["Cy"]
    assert "Mark: 55 of 50" in seen["Ada"] and "demonstration" not in seen["Ada"]
    assert "1 day late" in seen["Ed"] and "> Well done Ed" in seen["Ed"]

    marking = read_tree(tmp_path / "results/league/marking")
    assert {"104/p.py", "104/report.pdf", "107/p.ipynb.py", "Style.csv"} <= set(marking)


def worksheet(ids, teams, statuses=None):
    head = 'Identifier,"Full name",Status,Group,Grade,"Maximum Grade","Grade can be changed","Last modified (grade)","Feedback comments"\n'
    rows = [
        f'"Participant {ids[n]}","{n} Sample","Submitted for grading{(statuses or {}).get(n, "")}",{teams.get(n, "Default group")},,50.00,Yes,-,\n'
        for n in ids
    ]
    return head + "".join(rows)


@pytest.mark.parametrize("version", ["new", "old"])
def test_a_moodle_class(tmp_path, version):
    ids = {name: str(7 + n) for n, name in enumerate(NAMES)}
    teams = TEAMS | {name: f"Solo {name}" for name in NAMES[4:]}
    work = {
        "Team Red": ("p.py", GOOD),
        "Team Blue": ("p.py", CRASH),
        "Solo Ed": ("p.py", player("name = 'e'")),
    }
    work |= {"Solo Flo": ("p.py", player("name = 'f'")), "Solo Gus": ("p.ipynb", NOTEBOOK)}
    work |= {"Solo Hal": ("p.py", ORIGINAL), "Solo Ivy": ("p.py", RENAMED)}
    if version == "new":  # the groups' numbers are those of other participants
        folders = {f"{team}_{13 - n}_assignsubmission_file": team for n, team in enumerate(work)}
    else:
        folders = {
            f"{teams[n]}-{n} Sample_{ids[n]}_assignsubmission_file_": teams[n] for n in NAMES[:-1]
        }
    download = {f"{folder}/{work[team][0]}": work[team][1] for folder, team in folders.items()}
    late = {
        "Ed": " - 3 days 2 hours late",
        "Flo": " - 1 day 2 hours late - Graded",
        "Gus": " - 14 mins 5 secs late",
    }
    _, rows, upload = graded(tmp_path, ids, download, worksheet(ids, teams, late))

    # Moodle's import goes by the Identifier, and skips a grade above the maximum.
    taken = {
        row["Full name"].split()[0]: float(row["Grade"])
        for row in rows
        if row["Grade"] and float(row["Grade"]) <= 50
    }
    assert taken == {name: min(mark, 50) for name, mark in (MARKS | {"Ed": 41.25}).items()}
    assert "Well done Ed" in rows[4]["Feedback comments"]

    # Its upload splits a name at underscores: a name, a number, and a plugin's two parts. The
    # number is a group's in the versions whose folders are groups'.
    seen = {}
    for name, data in upload.items():
        _, number, *plugin, file = name.split("_", 4)
        assert (
            plugin == ["assignsubmission", "file"]
            and file == "feedback.txt"
            and name[0] not in ".~"
        )
        if version == "new":
            seen |= {n: data.decode() for n in NAMES if teams[n] == list(work)[13 - int(number)]}
        else:
            seen[NAMES[int(number) - 7]] = data.decode()
    assert set(seen) >= set(NAMES) - {"Jo"} and "ZeroDivisionError" in seen["Di"]
    assert ("demonstration" in seen["Ben"]) == (version == "old")
    assert "demonstration" not in seen["Ada"]


def test_a_brightspace_class(tmp_path):
    ids = {name: name.lower() for name in NAMES}
    on_time = "Oct 31, 2026 759 PM"
    work = [
        ("Team Red - Ada Sample", on_time, "p.py", GOOD),
        ("Team Blue - Di Sample", on_time, "p.py", CRASH),
        ("Ed Sample", "Nov 1, 2026 730 PM", "p.py", player("name = 'e'")),
        ("Flo Sample", "Nov 2, 2026 730 PM", "p.py", player("name = 'f'")),
        ("gus Gus Sample", on_time, "p.ipynb", NOTEBOOK),
        ("Hal Sample", on_time, "p.py", ORIGINAL),
        ("Ivy Sample", on_time, "p.py", RENAMED),
    ]
    download = {
        f"{n}-5001 - {who} - {when}/{file}": x for n, (who, when, file, x) in enumerate(work)
    }
    item = "HW Points Grade <Numeric MaxPoints:50>"
    book = f"Username,Last Name,First Name,Group,{item},End-of-Line Indicator\n"
    book += "".join(f"#{ids[n]},Sample,{n},{TEAMS.get(n, '')},,#\n" for n in NAMES)
    due = {"due": "2026-10-31 20:00 America/New_York"}
    _, rows, upload = graded(tmp_path, ids, download, book, more=due, teams="roster")

    expected = {f"#{ids[n]}": f"{mark:g}" for n, mark in (MARKS | {"Ed": 49.5}).items()}
    assert {row["Username"]: row[item] for row in rows} == expected | {"#jo": ""}
    assert {name.split("/")[0] for name in upload} == {name.split("/")[0] for name in download}
    assert (tmp_path / "results/league/marking/ed/p.py").exists()
    assert "Mark: 49.5" in cutcard("explain", tmp_path / "results/league", "ed").stdout


def small(folder, submissions, files=None, grading=None, **settings):
    return course(
        folder,
        submissions,
        files,
        {"criteria": CRITERIA[:2]} | (grading or {}),
        rounds=3,
        deals=2,
        **settings,
    )


@pytest.mark.parametrize("folder", ["Team Red_7", "Ben Sample_7"])
def test_a_folder_whose_name_and_number_disagree_with_the_roster_stops_the_grading(
    tmp_path, folder
):
    book = worksheet({"Ada": 7, "Ben": 8}, {})
    file = small(tmp_path, {f"{folder}_assignsubmission_file/p.py": WEAK}, {"w.csv": book})
    with pytest.raises(ConfigError, match="7 is Ada Sample here, but the download's 7 is"):
        grade(file, gradebook=tmp_path / "w.csv")


def test_where_members_hand_in_different_work_the_teacher_chooses(tmp_path):
    submissions = {
        "a_1_91_p.py": WEAK,
        "b_2_92_p.py": CRASH,
        "c_LATE_3_93_p.py": GOOD,
        "d_4_94_x.zip": zipped({"q.py": GOOD}),
    }
    submissions |= {"e_5_95_p.py": player(), "f_6_96_report.pdf": "%PDF"}
    files = {"t.csv": "student;team\n1;A\n2;A\n3;B\n4;B\n5;C\n6;C\n"}
    settings = {"teams": "t.csv", "grading": {"late_penalty": "10%", "excused": ["6"]}}
    grades = grade(small(tmp_path, submissions, files, **settings))[1]
    assert {id_: each.points for id_, each in grades.items()} == {
        "1": None,
        "2": None,
        "3": 30,
        "4": 30,
        "5": 30,
        "6": None,
    }
    assert "chosen: true" in grades["2"].urgent[0] and not grades["3"].flags
    assert (tmp_path / "results/league/marking/5/report.pdf").exists()
    file = small(tmp_path, {}, contestants=[{"id": "2", "chosen": True}], **settings)
    assert [grade(file)[1][id_].points for id_ in "12"] == [10, 10]
    assert [row["id"] for row in cutcard_json("standings", file)["standings"]][-1] == "2"
    assert "ZeroDivisionError" in cutcard("explain", file, "1").stdout


@pytest.mark.parametrize(
    "text",
    [
        "1,Red\n2,Red\n",
        "Team,Student\nRed,001\nred,2.0\n,3\n",
        "Groups for homework 6\n\nName;E-mail;Gruppe\nA;ada@x.org;Red\nB;BEN@x.org;Red\n",
        "Full name\tGroup\nSample, Ada\tRed\nben sample\tRed\n",
        "Team,Member 1,Member 2\nRed,1,2\n",
    ],
)
def test_a_teams_file_as_people_write_it(tmp_path, text):
    files = {
        "t.csv": text,
        "r.csv": "id,name,email\n1,Ada Sample,ada@x.org\n2,Ben Sample,ben@x.org\n3,Cy,c@x.org",
    }
    league = load_league(
        small(tmp_path, {"Red.py": WEAK, "3.py": WEAK}, files, teams="t.csv", roster="r.csv")
    )
    teams = {each.id: each.team for each in league.class_list.everyone}
    assert teams == {"1": "Red", "2": "Red", "3": None} and league.class_list.notes == ()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("id,team\n1,A\n1,B", "in two teams"),
        ("id,team\nx,A\ny,A", "none of its columns"),
        ("1,a,b\n", "titled `team`"),
    ],
)
def test_a_teams_file_that_is_unclear_says_why(tmp_path, text, words):
    with pytest.raises(ConfigError, match=words):
        load_league(small(tmp_path, {"1.py": WEAK}, {"t.csv": text}, teams="t.csv"))


def test_a_canvas_download_that_cannot_be_matched_says_why(tmp_path):
    book = {
        "b.csv": 'Student,ID,HW (1)\nPoints Possible,,30\n"Sample, Ada",101,\n"Sample, Ben",102,\n'
    }
    with pytest.raises(ConfigError, match="the download is anonymous"):
        grade(
            small(tmp_path / "a", {"anon_aB3xQ_9001_p.py": WEAK}, book),
            gradebook=tmp_path / "a/b.csv",
        )
    sheet, _ = grade(
        small(tmp_path, {"teamred_101_9001_p.py": WEAK}, book, name="HW"),
        gradebook=tmp_path / "b.csv",
    )
    assert "If those are groups" in sheet.warnings[0]


def test_a_worksheet_that_was_filled_before_is_warned_of_when_a_mark_moves(tmp_path):
    name, book = "Ada Sample_7_assignsubmission_file/p.py", tmp_path / "w.csv"
    file = small(
        tmp_path, {name: CRASH}, {"w.csv": worksheet({"Ada": 7}, {}).replace("50.00", "30.00")}
    )
    assert grade(file, gradebook=book)[0].warnings == ()
    write(tmp_path / "all", {name: WEAK})
    assert "download a fresh worksheet" in grade(file, gradebook=book)[0].warnings[-1]


def test_the_marking_folder_never_loses_what_someone_typed(tmp_path):
    file = small(tmp_path, {"a.py": WEAK, "a.pdf": "%PDF"}, grading={"criteria": [STYLE]})
    marking = tmp_path / "results/league/marking"
    assert "fill in the sheet in marking/" in grade(file)[1]["a"].urgent[0]
    assert read_tree(marking) == {
        "a/a.py": WEAK.encode(),
        "a/a.pdf": b"%PDF",
        "Style.csv": "\ufeffid,name,TA,Remarks\na,,,\n".encode(),
    }
    write(tmp_path, {"all/b.py": GOOD})
    grade(file)
    assert (marking / "Style.csv").read_text().endswith("b,,,\n")

    typed = {"Style.csv": "id,name,TA,Remarks\na,,12,Tidy\n", "a/notes.txt": "line 3"}
    write(marking, typed)
    write(tmp_path, {"all/a.py": GOOD + "#", "m.csv": typed["Style.csv"]})
    assert (
        grade(file)[1]["a"].points == 12
        and (marking / "Style.csv").read_text() == typed["Style.csv"]
    )
    assert b"line 3" in read_tree(marking.with_name("marking-edited")).values()
    assert (marking / "a/a.py").read_text().endswith("#")
    (tmp_path / "m.csv").unlink()
    with pytest.raises(ConfigError, match=r"m\.csv is gone"):
        grade(file)


def test_starters_and_very_short_players_are_no_evidence_of_copying(tmp_path):
    starter = (ROOT / "runner/cutcard/games/blackjack/handout/my_player.py").read_text()
    submissions = {
        "s1.py": starter,
        "s2.py": starter,
        "t1.py": starter.replace("12", "15"),
        "t2.py": starter.replace("12", "15") + "#",
    }
    submissions |= {"w1.py": WEAK, "w2.py": WEAK.replace("view", "v")}
    assert not any(each.urgent for each in grade(small(tmp_path, submissions))[1].values())


def styled(folder, teams, marks):
    """A Canvas class in which 1 hands in for the team of 1 and 2, and 3 works alone."""
    files = {"t.csv": teams, "m.csv": f"id,TA,Remarks\n{marks}", "r.csv": "id\n1\n2\n3\n"}
    download = {"a_1_91_p.py": WEAK, "c_3_93_p.py": GOOD}
    return small(folder, download, files, {"criteria": [STYLE]}, teams="t.csv", roster="r.csv")


def test_a_team_that_is_named_like_a_student_does_not_get_that_students_mark(tmp_path):
    marks = "2,7,Ours\n3,20,Mine\n"
    with pytest.raises(ConfigError, match="3 is both a team and a student's id"):
        grade(styled(tmp_path, "id,team\n1,3\n2,3\n", marks))
    _, grades = grade(styled(tmp_path, "id,team\n1,Team 3\n2,Team 3\n", marks))
    assert [(grades[n].points, grades[n].criteria[0].comment) for n in "123"] == [
        (7, "Ours"),
        (7, "Ours"),
        (20, "Mine"),
    ]


def test_a_teams_shared_file_has_no_members_own_mark_and_each_has_a_private_page(tmp_path):
    file = styled(tmp_path, "id,team\n1,Red\n2,Red\n", "1,7,Lazy\n2,19,Keen\n3,20,\n")
    grade(file)
    out = tmp_path / "results/league"
    with zipfile.ZipFile(out / "feedback.zip") as archive:
        shared = archive.read("feedback_1_91_feedback.txt").decode()
    assert "each member's own" in shared and not re.search("Lazy|Keen|of 20", shared)

    cutcard("report", file, "--anonymous")
    aliases = {row["id"]: row["alias"] for row in csv.DictReader((out / "aliases.csv").open())}
    assert aliases["1"] == aliases["2"] != aliases["3"]
    assert aliases["1"] in (out / "private/2.html").read_text()


PAIR = {"Ada": 7, "Ben": 8}


def moodle_pair(folder, book, **settings):
    download = {f"{n} Sample_{id_}_assignsubmission_file/p.py": WEAK for n, id_ in PAIR.items()}
    files = {"w.csv": book, "r.csv": "id,name\n7,Ada Sample\n8,Ben Sample\n"}
    file = small(folder, download, files, {"late_penalty": "10%"}, **settings)
    return grade(file, gradebook=folder / "w.csv")


@pytest.mark.parametrize(
    ("dash", "more", "settings"),
    [("-", "", {"roster": "r.csv"}), ("\u2013", "", {}), ("-", "Total,,,,,100,,,\n", {})],
)
def test_a_worksheet_tells_lateness_and_groups_and_the_maximum(tmp_path, dash, more, settings):
    book = worksheet(PAIR, {"Ada": "Red"}, {"Ben": f" {dash} 1 day 3 hours late"}) + more
    grades = moodle_pair(tmp_path, book, **settings)[1]
    assert (grades["7"].team, grades["7"].points, grades["8"].points) == ("Red", 30, 27)
    assert ",45,50.00," in (tmp_path / "results/league/gradebook.csv").read_text()


def test_a_status_that_cannot_be_read_holds_the_mark(tmp_path):
    book = worksheet(PAIR, {}).replace("Submitted for grading", "Zur Bewertung abgegeben", 1)
    grades = moodle_pair(tmp_path, book)[1]
    assert [each.code for each in grades["7"].notes if each.holds] == ["lateness_unknown"]
    assert (grades["7"].points, grades["8"].points) == (None, 30)


def test_a_regrade_replaces_its_own_marks_and_never_a_persons(tmp_path):
    book, upload = tmp_path / "w.csv", tmp_path / "results/league/gradebook.csv"
    names = [f"{n} Sample_{id_}_assignsubmission_file/p.py" for n, id_ in PAIR.items()]
    export = worksheet(PAIR, {}).replace(",,50.00,Yes,-,", ",0.00,50.00,Yes,-,By the panel", 1)

    def uploaded(source, **options):
        grade(small(tmp_path, dict.fromkeys(names, source)), gradebook=book, **options)
        rows = csv.DictReader(upload.read_text().splitlines())
        return [(row["Grade"], row["Feedback comments"][:12]) for row in rows]

    book.write_text(export)
    assert uploaded("oops(") == [("0.00", "By the panel"), ("0", "Loads 0/10, ")]
    book.write_bytes(upload.read_bytes())  # as Moodle has it after that upload
    assert uploaded(CRASH) == [("0.00", "By the panel"), ("16.67", "Loads 10/10,")]
    assert uploaded(WEAK) == [("0.00", "By the panel"), ("50", "Loads 10/10,")]
    assert len(list(upload.parent.glob("feedback/*"))) == 1  # it would contradict the panel
    assert len(zipfile.ZipFile(upload.parent / "feedback.zip").namelist()) == 1
    assert uploaded(WEAK, overwrite=True) == [("50", "Loads 10/10,")] * 2
    assert len(list(upload.parent.glob("feedback/*"))) == 2


@pytest.mark.parametrize(
    "book",
    [
        "Student,ID,HW (1)\n    Puntos posibles,,15.00\nA,1,\n",
        "SIS User ID,ID,Student,HW (1)\n,,Points Possible,15\nx,1,A,\n",
    ],
)
def test_canvass_maximum_is_found_whatever_its_label_or_place(tmp_path, book):
    grade(small(tmp_path, {"1.py": WEAK}, {"b.csv": book}, name="HW"), gradebook=tmp_path / "b.csv")
    assert (tmp_path / "results/league/gradebook.csv").read_text().endswith(",15\n")


def test_a_player_that_never_started_is_no_close_call(tmp_path):
    wins = {"points": 5, "test": "score", "scoring": "wins", "zero_at": 0.05, "full_at": 1}
    settings = {"game": "highlow", "rules": {}, "scoring": "wins", "opponents": ["builtin:random"]}
    file = small(tmp_path, {"a.py": "oops("}, grading={"criteria": [wins]}, **settings)
    assert grade(file)[1]["a"].close_calls == ()


def test_a_choice_of_player_that_is_out_of_date_holds_the_mark(tmp_path):
    chosen = [{"id": "a", "player": "player_v2.py"}, {"id": "b", "player": "Mine"}]
    grades = grade(small(tmp_path, {"a.py": WEAK, "b.py": "oops("}, contestants=chosen))[1]
    assert (grades["a"].points, grades["b"].points) == (None, 0)
    assert "no player player_v2.py" in grades["a"].urgent[0]


def test_a_manual_mark_for_someone_with_no_work_is_not_dropped_in_silence(tmp_path):
    sheet, grades = grade(styled(tmp_path, "id,team\n1,Red\n", "1,7,\n2,19,\n3,20,\n"))
    assert grades["2"].points is None
    assert any("has rows for 2, who handed in nothing" in each for each in sheet.warnings)


def test_slips_in_a_sheet_of_marks_are_put_before_the_teacher(tmp_path):
    files = {"m.csv": "id,name,TA,Remarks\n1,Cy,7,\n33,Al,9,\n", "r.csv": "id,name\n1,Al\n3,Cy\n"}
    file = small(
        tmp_path, {"1.py": WEAK, "3.py": GOOD}, files, {"criteria": [STYLE]}, roster="r.csv"
    )
    with pytest.raises(ConfigError, match=r"another student's name beside the id: 1 \(Cy\)"):
        grade(file)
    write(tmp_path, {"m.csv": files["m.csv"].replace("Cy", "Al")})
    astray = grade(file)[1]["3"]
    assert astray.status == "held" and "33" in astray.urgent[0]


def test_a_forgiven_fault_that_a_hosted_game_expels_for_needs_attention(tmp_path):
    cutcard("init", "hosted-game", tmp_path / "hw")
    (tmp_path / "hw/students/looks_ahead.py").unlink()
    file = tmp_path / "hw/league.yaml"
    file.write_text(
        file.read_text().replace("grading:", "deals: 2\ngrading:") + "on_exception: substitute\n"
    )
    grades = grade(file)[1]
    assert "catch `NoAnswer`" in grades["forgetful"].urgent[0]
    assert not grades["hasty"].urgent
