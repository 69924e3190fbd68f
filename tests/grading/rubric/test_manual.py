"""The marks and comments that people type."""

from types import SimpleNamespace

import pytest

from cutcard import ConfigError
from cutcard.core.text import Note
from cutcard.grading.people import find_people
from cutcard.load import load_league
from helpers import league_file, player
from workbooks import rows_of, workbook

ROSTER = "id,login\n1,ada\n2,ben\n3,cy\n4,di\n"


def marked(folder, sheet, points=10, **keys):
    """Each student's points and mark, and the notes. 1 hands in for Red, with 2 and 3."""
    criterion = {"points": points, "test": "manual", "from": "m", "columns": ["A"]} | keys
    files = {"m": sheet, "r": ROSTER, "t": "id,team\n1,Red\n2,Red\n3,Red\n"}
    files |= {"all/1.py": player(), "all/4.py": player()}
    settings = {"submissions": "all", "roster": "r", "teams": "t"}
    file = league_file(folder, files, grading={"criteria": [criterion]}, **settings)
    league = load_league(file)
    people = find_people(league, league.rubric)
    names = {person: people.names_of(person) for person in people.everyone}
    [ready] = league.rubric.prepared({x for own in names.values() for x in own}).criteria
    marks = [
        ready.test.mark(
            ready.settings, SimpleNamespace(id=person.entry.id, names=own, team=person.team)
        )
        for person, own in names.items()
    ]
    given = [None if each.pending else round(each.share * points, 2) for each in marks]
    return given, marks, ready.settings


@pytest.mark.parametrize(
    ("cells", "keys", "expected"),
    [
        ("2.5,", {}, 2.5),
        ("7\u00bd,", {}, 7.5),
        ("7.5,8", {}, 7.75),
        ("7,8", {}, 7.5),
        ("7,8", {"points": 12.5}, 7.5),
        ("7,8", {"round_to": 0.5}, 7.5),
        ("7.5,8", {"round_to": 0.5}, 8),
        ("2.5,", {"round_to": 1}, 3),
        ("0.1,0.6", {"round_to": 0.1}, 0.4),  # in floats, the mean is just under 0.35
        ("10,10", {"round_to": 3}, 10),
    ],
)
def test_a_mark_is_rounded_only_as_asked(tmp_path, cells, keys, expected):
    given, _, sheet = marked(tmp_path, f"id,A,B\n4,{cells}\n", columns=["A", "B"], **keys)
    assert given[3] == expected and sheet.notes == ()


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("Red,8\n", [8, 8, 8]),
        ("3,8\n", [8, 8, 8]),
        ("Red,8\n1,3\n", [3, 8, 8]),  # though 1 handed it in
        ("1,8\n2,3\n", [8, 3, 8]),
        ("2,8\n3,3\n", [None, 8, 3]),
        ("red,8\nben,0\n", [8, 0, 8]),
    ],
)
def test_one_members_mark_is_that_members_alone(tmp_path, rows, expected):
    given, marks, _ = marked(tmp_path, f"id,A\n{rows}")
    assert given[:3] == expected
    undecided = Note.of("team_mates_differ", "", file="m", ids=["2", "3"])
    assert (given[0] is None) == (marks[0].flag == undecided)


@pytest.mark.parametrize(
    "save", [str, lambda text: workbook(Marks=rows_of(text))], ids=["csv", "xlsx"]
)
def test_comments_stay_as_typed_even_without_a_mark_beside_them(tmp_path, save):
    typed = "'90s style: O(2\u207f), not O(n\u00b2)\uff01\n\u00bd done"
    sheet = f'id,A,Said\nRed,8,"{typed}"\n2,,Speak up\n4,,"""See me"\n'
    given, marks, _ = marked(tmp_path, save(sheet), comments=["Said"])
    assert given == [8, 8, 8, None]
    assert [each.comment for each in marks] == [typed, f"Speak up\n{typed}", typed, '"See me']


def test_a_mark_that_is_taken_from_a_team_mates_row_is_flagged(tmp_path):
    _, marks, _ = marked(tmp_path, "id,A\n3,2\n4,5\n")
    assert [each.flag and each.flag.facts["id"] for each in marks] == ["3", "3", None, None]
    assert "has no mark for it or its team; this is 3's" in marks[0].flag.text


def test_a_member_with_a_mark_of_their_own_still_gets_the_teams_comment(tmp_path):
    sheet = "id,A,Said\nRed,8,Tidy code\n1,3,You missed the talk\n"
    _, marks, _ = marked(tmp_path, sheet, comments=["Said"])
    assert [each.comment for each in marks[:2]] == ["You missed the talk\nTidy code", "Tidy code"]


def test_a_column_that_numbers_the_rows_is_not_taken_for_the_ids(tmp_path):
    given, _, sheet = marked(tmp_path, "No.,id,A\n1,4,5\n2,1,8\n3,2,7\n4,33,6\n")
    assert given == [8, 7, 8, 5] and sheet.strays == ("33",)
    with pytest.raises(ConfigError, match="has the same ones on other rows"):
        marked(tmp_path, "Number,Username,A\n1,4,5\n2,1,8\n3,2,7\n4,3,6\n")


def test_a_row_that_is_nobodys_is_named_though_everyone_has_a_mark(tmp_path):
    given, _, sheet = marked(tmp_path, "id,A\nRed,8\n4,5\n22,3\n,9\n")
    assert given == [8, 8, 8, 5]
    assert sheet.notes == (Note.of("row_without_id", "in any words", file="m", line=5, name=""),)
    assert sheet.strays == ("22",)
