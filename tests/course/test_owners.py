"""Students, teams and submissions are joined only on certain evidence. No match is played here."""

import io
import zipfile
from dataclasses import replace

import pytest

from cutcard import ConfigError
from cutcard.core.text import Note
from cutcard.grading.people import find_people
from cutcard.load import load_league
from cutcard.publish.marks.writing import feedback_zip
from helpers import league_file, player, zipped
from workbooks import rows_of, workbook

ROSTER = (
    "ID,Login,Name\n101,ada,Ada Sample\n102,ben,Ben Sample\n103,cy,Cy Sample\n104,di,Di Sample\n"
)


class Class:
    def __init__(
        self, folder, download, roster=ROSTER, teams=None, grading=None, gradebook=None, **settings
    ):
        download = download if isinstance(download, dict) else dict.fromkeys(download, player())
        files = {"d.zip": zipped(download), "r": roster or "", "t": teams or ""}
        grading = {"criteria": [{"points": 1, "test": "loads"}]} | (grading or {})
        settings |= {"submissions": "d.zip", "teams": teams and "t", "grading": grading}
        if gradebook:
            files["g"], settings["roster"] = gradebook, roster and "r"
        export = folder / "g" if gradebook else roster and folder / "r"
        self.league = load_league(league_file(folder, files, **settings), export)
        self.people = find_people(self.league, self.league.rubric)
        everyone = self.people.everyone
        self.work = {each.id: each.entry.id for each in everyone if each.entry}
        self.doubts = {each.id: " ".join(map(str, each.doubts)) for each in everyone if each.doubts}
        self.notes = [*self.league.class_list.notes, *self.people.notes]
        self.warnings = "\n".join(note.text for note in self.notes)

    def upload(self):
        texts = {each.id: f"for {each.id}".encode() for each in self.people.everyone}
        data, notes = feedback_zip(self.people, texts, lambda team: team.encode(), False)
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return {name: archive.read(name).decode() for name in archive.namelist()}, notes


@pytest.mark.parametrize(
    ("one", "other"), [("Lab 1-12", "Lab 11-2"), ("1.1", "11"), ("C++", "C#"), ("Team 1", "Team1")]
)
def test_teams_whose_names_are_only_alike_are_two_and_both_are_named(tmp_path, one, other):
    teams = f"ID,Team\n101,{one}\n102, {one.upper()}\n103,{other}\n104,{other}\n"
    course = Class(tmp_path, ["101.py"], teams=teams)
    assert course.work == {"101": "101", "102": "101"}
    assert Note.of("teams_alike", "", file="t", teams=[one, other]) in course.notes


def test_a_file_goes_to_a_team_only_if_no_other_could_be_meant(tmp_path):
    teams = "ID,Team\n101,Lab 1-12\n102,C++\n103,C#\n"
    course = Class(tmp_path, ["lab_1_12.py", "Lab 11-2.py", "c.py"], teams=teams)
    assert course.work == {"101": "lab_1_12", "Lab 11-2": "Lab 11-2", "c": "c"}
    assert "C++ or C#" in course.doubts["c"] and course.doubts["103"] == "c may be its work"
    told = [{"id": "c", "belongs_to": "C#"}]
    course = Class(tmp_path, ["c.py", "104.py"], teams=teams, contestants=told)
    assert (course.work, course.doubts) == ({"103": "c", "104": "104"}, {})


@pytest.mark.parametrize(
    "save", [str, lambda text: workbook(Groups=rows_of(text))], ids=["csv", "xlsx"]
)
def test_each_row_of_a_team_sheet_may_use_another_kind_of_id(tmp_path, save):
    teams = "canvas_user_id,login_id,name,group_name\n101,,,Red\n,ben,,Red\n,,Cy Sample,Blue\n104,,,Blue\n"
    course = Class(tmp_path, ["101.py", "104.py"], save(ROSTER), save(teams))
    assert course.work == {"101": "101", "102": "101", "103": "104", "104": "104"}
    assert course.warnings == ""


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (",,Red", "t:3: the student is not one student of the roster, so is not put in Red"),
        (",Ben Sample,Red", "Ben Sample could be 102 (Ben Sample) or 105 (Ben Sample)"),
        ("102,,", "gives no team for 102"),
        ("103,,TBD\n104,,TBD", "gives no team for 104, who"),
    ],
)
def test_a_row_that_puts_nobody_in_a_team_is_named(tmp_path, rows, words):
    teams, roster = f"id,name,team\n101,,Red\n{rows}\n", f"{ROSTER}105,ben2,Ben Sample\n"
    course = Class(tmp_path, ["101.py", "103.py"], roster, teams)
    assert words in course.warnings and course.work == {"101": "101", "103": "103"}


def test_a_team_sheets_row_numbers_are_not_taken_for_ids(tmp_path):
    teams = "No.,id,team\n1,3,Red\n2,1,Red\n3,2,Blue\n"
    course = Class(tmp_path, ["1.py"], "id\n1\n2\n3\n", teams)
    assert course.work == {"1": "1", "3": "1"}


def metadata(sid, name):
    return f"submission_1:\n  :submitters:\n  - :sid: '{sid}'\n    :name: {name}\n"


MISTYPED = {"submission_1/p.py": player(), "submission_metadata.yml": metadata(102, "Ada Sample")}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"teams": "id,name,team\n101,,A\n102,,A\n103,Di Sample,A\n"}, "103 and Di Sample are different"),
        ({"download": MISTYPED}, "102 is Ben Sample here, but the download's 102 is Ada Sample"),
        ({"contestants": [{"id": "101", "belongs_to": "bem"}]}, "bem, who is not one student"),
        ({"contestants": [{"id": "101", "belongs_to": "ben"}]}, "101 and 102 all belong to 102"),
        ({"grading": {"overrides": dict.fromkeys(["101", "ada"], {"add": 1, "reason": "x"})}}, "101 has two"),  # noqa: RUF024
        ({"roster": "Identifier,Group\nParticipant 101,A\nParticipant 101,B\n"}, "101 is in two teams"),
    ],
)  # fmt: skip
def test_evidence_that_disagrees_stops_the_grading(tmp_path, arguments, words):
    with pytest.raises(ConfigError, match=words):
        Class(tmp_path, **{"download": ["101.py", "102.py"]} | arguments)


def test_work_under_anothers_id_takes_nothing_of_theirs(tmp_path):
    course = Class(tmp_path, MISTYPED, contestants=[{"id": "102", "belongs_to": "Ada Sample"}])
    assert course.work == {"101": "102"}
    assert set(course.people.names_of(course.people.enrolled[0])) == {"101", "ada"}


def test_the_class_list_finds_a_student_by_any_id_and_a_team_by_its_name(tmp_path):
    teams = "ID,Team\n101,Red\n102,Red\n103,C++\n104,C#\n"
    students = Class(tmp_path, ["101.py"], teams=teams).league.class_list
    texts = ("0102", "BEN", " red", "c#", "c", "Blue")
    found = [[each.id for each in students.find(text)] for text in texts]
    assert found == [["102"], ["102"], ["101", "102"], ["104"], [], []]


def test_a_player_with_a_students_id_is_not_taken_for_that_students_work(tmp_path):
    students = Class(tmp_path, ["sampleada_LATE_101_91_p.py"]).league.class_list
    [entry] = students.entries
    assert students.work_of(entry).arrival.late
    assert students.work_of(replace(entry, path=tmp_path / "101.py")).arrival.late is None


def test_a_built_in_player_may_play_under_a_students_id_but_is_not_marked(tmp_path):
    course = Class(tmp_path, ["101.py"], contestants=[{"id": "102", "path": "builtin:basic"}])
    people = course.people
    assert list(map(people.entrant_of, people.enrolled)) == ["101", "102", None, None]
    assert people.entrants == ["101"]


def test_a_roster_that_cannot_be_used_stops_the_marks_but_not_the_league(tmp_path):
    files = {"d/101.py": player(), "d/102.py": player(), "r": "id,name\n101,A\n101,B\n"}
    grading = {"criteria": [{"points": 1, "test": "loads"}]}
    file = league_file(tmp_path, files, submissions="d", roster="r", grading=grading)
    league = load_league(file)
    assert [each.id for each in league.contestants] == ["101", "102"]
    assert [each.code for each in league.class_list.notes] == ["class_unreadable"]
    with pytest.raises(ConfigError, match="the id 101 is on line 2 too"):
        find_people(league, league.rubric)


def test_a_folder_of_cloned_repositories_is_a_class(tmp_path):
    names = [f"{id_}/{file}" for id_ in ("ada", "ben") for file in ("p.py", ".git/HEAD")]
    assert Class(tmp_path, names).work == {"ada": "ada", "ben": "ben"}


@pytest.mark.parametrize(
    ("names", "roster", "work", "doubted"),
    [
        (["red_1_101_91_p.py", "blue_1_103_text.html"], ROSTER, ["101", "103"], []),
        (["red_1_LATE_101_91_p.py", "sampleben_102_92_2026_p.py"], ROSTER, ["101", "102"], []),
        (["team_101_7_91_p.py", "a_8_101_2026_p.py"], "id\n7\n8\n", ["7", "8"], []),
        (["team_1_101_91_p.py", "a_102_92_2026_p.py"], None, ["101", "102"], ["101"]),
    ],
)
def test_a_canvas_group_may_end_in_a_number_and_a_file_may_start_with_one(
    tmp_path, names, roster, work, doubted
):
    course = Class(tmp_path, names, roster)
    assert (list(course.work), list(course.doubts)) == (work, doubted)


def test_those_who_share_a_canvas_attachment_get_one_file_with_nothing_private(tmp_path):
    names = ["sampleada_101_91_p.py", "sampleben_102_91_p.py", "samplecy_103_93_p.pdf"]
    files, notes = Class(tmp_path, [*names, "sampledi_104_94_p.ipynb"]).upload()
    assert '"nbformat": 4' in files.pop("feedback_104_94_feedback.txt")
    assert files == {
        "feedback_101_91_feedback.txt": "group-91",
        "feedback_103_93_feedback.txt": "for 103",
    }
    assert notes == [Note.of("feedback_may_not_open", "", ids=["103"])]
    plain = Class(tmp_path, {"ada_101_6_p.py": player(), "ben_102_6_p.py": player("x = 1")})
    assert not any(each.team for each in plain.people.everyone)


WORKSHEET = """\
Identifier,Full name,Status,Group,Grade,Maximum grade
Participant 7,Al One,Submitted for grading,Red,,10.00
Participant 8,Bo Two,Submitted for grading,Red,,10.00
Participant 9,Cy Three,Draft (not submitted),Blue,,10.00
"""


def test_moodle_gets_a_file_for_each_group_and_a_draft_is_flagged(tmp_path):
    names = ["Red_41_assignsubmission_file/p.py", "Blue_8_assignsubmission_file/p.py"]
    course = Class(tmp_path, names, WORKSHEET)
    assert course.upload()[0] == {
        "Group_41_assignsubmission_file_feedback.txt": "Red",
        "Group_8_assignsubmission_file_feedback.txt": "Blue",
    }
    assert list(course.doubts) == ["9"] and "a draft" in course.doubts["9"]


EXPORT = """\
OrgDefinedId,Username,Last Name,First Name,Lab Points Grade,End-of-Line Indicator
#7,#ada,Sample,Ada,,#
#8,#ben1,Sample,Ben,,#
#9,#ben2,Sample,Ben,,#
#10,#mary,Other,Mary,,#
#11,#ann,Sample,Ann,,#
"""


def folder(number, who, time="Sep 20, 2026 120 PM"):
    return f"{number}-5001 - {who} - {time}"


@pytest.mark.parametrize(
    ("labels", "work", "waiting"),
    [
        (["Ada Sample", "Other, Mary"], {"ada": 1, "mary": 2}, []),
        (
            ["ben2 Ben Sample", "8 Ben Sample", "A0042 Ada Sample"],
            {"ben2": 1, "ben1": 2, "ada": 3},
            [],
        ),
        (["Ben Sample"], {}, ["ben1", "ben2"]),
        (["Ada Sample", "Ada Sample"], {}, ["ada"]),  # one of them has left the course
        (["Mary Ann Sample"], {}, ["mary", "ann"]),
        (["ada Ann Sample"], {}, ["ada", "ann"]),
    ],
)
def test_a_brightspace_folder_is_one_students_for_certain_or_waits(tmp_path, labels, work, waiting):
    numbers = {n: 6 + n for n in range(1, len(labels) + 1)}  # which are others' OrgDefinedIds
    course = Class(
        tmp_path, [f"{folder(numbers[n], x)}/p.py" for n, x in enumerate(labels, 1)], EXPORT
    )
    enrolled = course.people.enrolled
    assert {p.id: p.entry.id for p in enrolled if p.entry} == {
        s: f"user-{numbers[n]}" for s, n in work.items()
    }
    assert [each.id for each in enrolled if each.doubts] == waiting
    assert all(f"{each} (" in course.doubts["user-7"] for each in waiting)


def test_brightspace_feedback_has_the_names_of_the_download(tmp_path):
    first, last = folder(1, "Ben Sample", "Sep 20, 2026 1035 AM"), folder(1, "Ben Sample")
    flat, group = folder(2, "Ann Sample"), folder(3, "Red - Ada Sample")
    names = [f"{last}/p.py", f"{first}/p.py", f"{flat} - p.py", f"{group}/p.py", "index.html"]
    told = [{"id": "user-1", "belongs_to": "9"}]
    course = Class(tmp_path, names, EXPORT, "Username,Team\nada,Red\nmary,Red\n", contestants=told)
    assert course.work == {"ada": "group-3", "ben2": "user-1", "mary": "group-3", "ann": "user-2"}
    assert (course.doubts, course.warnings) == ({}, "")
    assert course.upload()[0] == {
        f"{last}/feedback.txt": "for ben2",
        f"{flat} - feedback.txt": "for ann",
        f"{group}/feedback.txt": "Red",
    }
    assert "say who is in that with `teams`" in Class(tmp_path, names, EXPORT).doubts["group-3"]


@pytest.mark.parametrize(
    ("first", "second", "kept", "is_doubted"),
    [
        ("p.py", "report.pdf", ["p.py", "report.pdf"], False),
        ("p.py", "final.zip", ["final.zip"], False),
        ("p.py", "helper.py", ["helper.py", "p.py"], True),
    ],
)
def test_brightspace_uploads_are_put_together(tmp_path, first, second, kept, is_doubted):
    times = {first: "Sep 30, 2026 1159 PM", second: "1 October, 2026 1201 AM"}
    course = Class(
        tmp_path, [f"{folder(1, 'Ada Sample', t)}/{name}" for name, t in times.items()], EXPORT
    )
    [work] = course.people.work
    assert sorted(item.name for item in work.entry.items()) == kept
    assert (str(work.arrival.submitted), bool(course.doubts)) == ("2026-10-01 00:01:00", is_doubted)


def test_work_whose_time_cannot_be_read_is_not_on_time_in_silence(tmp_path):
    names = [
        f"{folder(1, 'Ada Sample')}/p.py",
        f"{folder(2, 'Ann Sample', '3 toukok. 2026 1410')}/p.py",
    ]
    course = Class(
        tmp_path, names, EXPORT, grading={"due": "2026-05-01 12:00", "late_penalty": "10%"}
    )
    doubts = {
        each.id: [x.code for x in each.doubts] for each in course.people.everyone if each.doubts
    }
    assert doubts == {"ann": ["lateness_unknown"]}


def test_a_member_who_hands_in_nothing_does_not_undo_the_teams_lateness(tmp_path):
    worksheet = "Identifier,Status\nParticipant 7,Submitted for grading - 3 days late\nParticipant 8,No submission\n"
    course = Class(
        tmp_path, ["Al_7_assignsubmission_file/p.py"], worksheet, "id,team\n7,Red\n8,Red\n"
    )
    assert [
        course.league.rubric.late.judge(each.work.arrival).days for each in course.people.enrolled
    ] == [3, 3]


DUE = {"due": "24 Sep 2026 23:59", "late_penalty": {"per_day": "10%"}}


def days_late(course):
    judge = course.league.rubric.late.judge
    return {each.id: judge(each.work.arrival).days for each in course.people.everyone if each.work}


@pytest.mark.parametrize(
    "form",
    [
        "{n}-500 - {name}- Sep {day}, 2026 926 PM - {file}",
        "{n}-500 - {number} - {name} - Sep {day}, 2026 926 PM - {file}",
        "{n}-500 - {number} - {name}- {day} September, 2026 926 PM/{file}",
        "{n}-500 - {number}_{name}_Sep {day}, 2026 2126_{file}",
        "{n}-500 - {name} - {day} sept. 2026 21_26/{file}",
    ],
)
def test_brightspaces_other_names_give_the_student_the_time_and_the_file(tmp_path, form):
    ada = {"n": 1, "name": "Ada Sample", "number": "A00000007", "day": 25}
    ben = {"n": 2, "name": "Mary Other", "number": "A000000010", "day": 24}
    names = [form.format(**each, file="my_p.py") for each in (ada, ben)]
    course = Class(tmp_path, names, EXPORT.replace("#7", "#A00000007"), grading=DUE)
    assert (days_late(course), course.doubts, course.warnings) == ({"ada": 1, "mary": 0}, {}, "")
    assert [item.name for each in course.people.work for item in each.entry.items()] == [
        "my_p.py"
    ] * 2
    assert list(course.upload()[0]) == [x.replace("my_p.py", "feedback.txt") for x in names]


def test_a_brightspace_number_beside_anothers_name_waits(tmp_path):
    roster = EXPORT.replace("#7", "#A00000007")
    course = Class(tmp_path, [f"{folder(1, 'A00000007 - Mary Other')}/p.py"], roster)
    assert [each.id for each in course.people.enrolled if each.doubts] == ["ada", "mary"]


@pytest.mark.parametrize(
    "form",
    [
        "1-500 - Ada Sample - Sep {day}, 2026 1000 PM/{file}",
        "HW_ada_attempt_2026-09-{day}-22-00-00_{file}",
    ],
    ids=["brightspace", "blackboard"],
)
@pytest.mark.parametrize(
    ("uploads", "days", "doubts"),
    [
        ({24: "p.py", 26: "report.pdf"}, 2, ["late_write_up"]),
        ({24: "p.py", 25: "README.md", 26: "report.pdf"}, 2, ["late_write_up"]),
        ({23: "p.py", 24: "report.pdf"}, 0, []),
        ({23: "p.py", 26: "p.py"}, 2, []),
    ],
)
def test_a_later_write_up_keeps_the_code_and_is_a_doubt_if_it_moves_the_penalty(
    tmp_path, form, uploads, days, doubts
):
    names = [form.format(day=day, file=file) for day, file in uploads.items()]
    course = Class(tmp_path, names, EXPORT, grading=DUE)
    ada = course.people.enrolled[0]
    assert {item.name for item in ada.entry.items()} == set(uploads.values())
    assert (days_late(course), [each.code for each in ada.doubts]) == ({"ada": days}, doubts)


@pytest.mark.parametrize("word", ["poging", "intento", "\u5c1d\u8bd5"])
def test_blackboards_download_is_read_in_any_language(tmp_path, word):
    stem = f"HW_6_ext_ada_{word}_2026-09-25-10-00-00"
    receipt = (
        "Naam: Ada Sample (ext_ada)\r\nOpmerkingen:\r\nBestanden:\r\n\tA: b.py\r\n\tB: x81ac.py\r\n\r\n"
        "Bestanden:\r\n\tOorspronkelijke bestandsnaam: limits.py\r\n\tBestandsnaam: x81ac.py\r\n"
    )
    download = {f"{stem}_p.py": "", f"{stem}.txt": receipt, "x81ac.py": ""}
    download[f"HW_6_ext_ben_{word}_2026-09-24-10-00-00_p.py"] = ""
    course = Class(tmp_path, download, None, grading=DUE)
    ada = course.people.everyone[0]
    assert (days_late(course), ada.name) == ({"ext_ada": 1, "ext_ben": 0}, "Ada Sample")
    assert {item.name for item in ada.entry.items()} == {"p.py", "limits.py"}


SWAPPED = 'Student,ID,HW (1)\n"Sample, Ben",101,\n"Sample, Ada",102,\n"Sample, Cyril",103,\n'


@pytest.mark.parametrize(
    ("roster", "gradebook"),
    [(SWAPPED, None), (None, SWAPPED), (ROSTER, SWAPPED), ("id\n101\n102\n103\n", SWAPPED)],
)
def test_a_sheet_whose_names_and_ids_disagree_is_refused_with_its_rows(tmp_path, roster, gradebook):
    names = ["sampleada_101_91_p.py", "sampleben_102_92_p.py", "samplecy_103_93_p.py"]
    rows = r"line 2: 101 is Sample, Ben here.*line 3: 102 is Sample, Ada here[^;]*$"
    with pytest.raises(ConfigError, match=rows):
        Class(tmp_path, names, roster, gradebook=gradebook)


def test_a_gradebook_may_spell_a_name_in_another_way(tmp_path):
    export = SWAPPED.replace("Ben", "Adaline").replace('Ada"', 'Ben"')
    assert Class(tmp_path, ["101.py", "102.py"], gradebook=export).warnings == ""


def test_teams_from_a_roster_that_is_not_given_stop_the_marks(tmp_path):
    grading = {"criteria": [{"points": 1, "test": "loads"}]}
    file = league_file(
        tmp_path, {"d/1.py": player()}, submissions="d", teams="roster", grading=grading
    )
    league = load_league(file)
    with pytest.raises(ConfigError, match="needs a `roster` or --gradebook"):
        find_people(league, league.rubric)


def test_what_the_teacher_says_settles_a_doubt_about_a_draft_or_an_owner(tmp_path):
    told = [{"id": "9", "days_late": 0}]
    draft = ["Cy Three_9_assignsubmission_file/p.py"]
    assert Class(tmp_path, draft, WORKSHEET, contestants=told).doubts == {}
    names, told = ["team_1_101_91_p.py", "a_102_92_p.py"], [{"id": "101", "belongs_to": "101"}]
    assert Class(tmp_path, names, None, contestants=told).doubts == {}
