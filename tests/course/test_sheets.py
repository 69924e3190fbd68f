"""Sheets in any encoding, and as Excel workbooks."""

import datetime
import io
import zipfile

import pytest

from archiving import zip_of_zeros
from cutcard import ConfigError
from cutcard.course.roster import Roster
from helpers import zipped
from workbooks import workbook

CLASS = [["id", "name"], [101, "Ada"], ["0102", "Ben"]]
OLE = b"\xd0\xcf\x11\xe0" + bytes(500)


def read(folder, data, titles=()):
    (folder / "r.xlsx").write_bytes(data)  # the name does not decide how it is read
    return Roster(folder / "r.xlsx", ["101", "102"], titles)


def people(roster):
    return [(each.key, each.name) for each in roster.students]


@pytest.mark.parametrize(
    ("names", "encoding", "guess"),
    [
        (["\u0418\u0432\u0430\u043d \u041f\u0440\u0438\u043c\u0435\u0440\u043e\u0432", "\u041e\u043b\u044c\u0433\u0430 \u041e\u0431\u0440\u0430\u0437\u0446\u043e\u0432\u0430"], "cp1251", "Windows-1251"),
        (["\u5c71\u7530\u592a\u90ce", "\u4f50\u85e4\u82b1\u5b50"], "cp932", "CP932"),
        (["Jos\u00e9 Mu\u00f1oz", "J\u00fcrgen Wei\u00df"], "cp1252", "Windows-1252"),
        *((["Zo\u00eb", "\ud64d\uae38\ub3d9"], each, None) for each in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be")),
    ],
)  # fmt: skip
def test_any_encoding_is_read_and_a_guess_is_named(tmp_path, names, encoding, guess):
    roster = read(tmp_path, "id,name\r\n101,{}\r\n102,{}\r\n".format(*names).encode(encoding))
    assert [each.name for each in roster.students] == names
    guesses = [(each.code, each.facts["encoding"]) for each in roster.notes]
    assert guesses == [("encoding_guessed", guess)] * bool(guess)
    assert all("CSV UTF-8" in each.text for each in roster.notes)


@pytest.mark.parametrize(
    "text",
    [
        "id,name,role,\n101,Ada,Student,\n102,Ben,Student,resit\n",
        ",id,name,role\n0,101,Ada,Student\n1,102,Ben,Student\n",
        "Name:,Autumn class,Room:,B\nid,name\n101,Ada\n102,Ben\n",
    ],
)
def test_a_wider_row_with_a_word_such_as_student_is_not_the_header(tmp_path, text):
    assert people(read(tmp_path, text.encode())) == [("101", "Ada"), ("102", "Ben")]


def hide(book):
    book["Old"].sheet_state = "hidden"


def test_a_workbook_is_read_from_the_one_sheet_that_can_be_meant(tmp_path):
    expected = [("101", "Ada"), ("102", "Ben")]
    roster = read(tmp_path, workbook(hide, Empty=[], Class=[["Autumn"], [], *CLASS], Old=CLASS[:2]))
    assert (people(roster), roster.notes) == (expected, [])
    roster = read(tmp_path, workbook(Notes=[["Be kind"]], Class=CLASS))
    assert (people(roster), roster.notes) == (expected, [])
    roster = read(tmp_path, workbook(Class=CLASS, Marks=[["id", "Style"], [101, 2.5]]), ["Style"])
    assert (roster.sheet.number(roster.sheet.rows[0], 1), roster.notes) == (2.5, [])


def with_sheet(rows):
    """A workbook whose one sheet has this XML for its rows."""
    with zipfile.ZipFile(io.BytesIO(workbook(Class=CLASS))) as book:
        files = {name: book.read(name) for name in book.namelist()}
    start = files["xl/worksheets/sheet1.xml"].decode().partition("<sheetData>")[0]
    return zipped(
        files | {"xl/worksheets/sheet1.xml": f"{start}<sheetData>{rows}</sheetData></worksheet>"}
    )


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: workbook(Monday=CLASS, Friday=CLASS), "any of the sheets Monday, Friday could be meant"),
        (lambda: workbook(Class=CLASS)[:-200], "is a damaged workbook"),
        (lambda: with_sheet("<row"), "is a damaged workbook"),
        (lambda: OLE + "EncryptedPackage".encode("utf-16-le"), "is encrypted; save a copy"),
        (lambda: OLE, r"old \.xls format"),
        (lambda: zipped({"content.xml": ""}), r"is not an \.xlsx workbook"),
        (lambda: zip_of_zeros("xl/workbook.xml", 33), "unpacks to more than the limit of 32 MB"),
        (lambda: with_sheet("".join(f'<row r="{n}"><c r="XFD{n}"/></row>' for n in range(1, 40))), "limit of 500,000 cells"),
        (lambda: workbook(Class=[]), "is empty"),
        (lambda: workbook(Class=[["id", "name"], [1, "A\nB"], [], [1, "C"]]), ":4: the id 1 is on line 2"),
    ],
)  # fmt: skip
def test_a_workbook_that_cannot_be_used_says_why(tmp_path, make, words):
    with pytest.raises(ConfigError, match=words):
        read(tmp_path, make())


def as_percentage(book):
    book["Marks"]["B2"].number_format = "0%"


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("=AVERAGE(1,2)", "is a formula without its result"),
        (0.85, "85% in the column TA is not a number"),
        (datetime.date(2026, 7, 10), "is not a number"),  # what Excel makes of 7/10
        ("1\u00b2", "is not a number"),
    ],
)
def test_a_cell_that_only_looks_like_a_mark_is_refused(tmp_path, value, words):
    sheet = read(tmp_path, workbook(as_percentage, Marks=[["id", "TA"], [101, value]])).sheet
    with pytest.raises(ConfigError, match=words):
        sheet.number(sheet.rows[0], 1)


def test_a_formula_gives_its_saved_result(tmp_path):
    cells = '<c r="A1"><v>101</v></c><c r="B1"><f>5/2</f><v>2.5</v></c><c r="C1" t="str"><f>""</f><v/></c>'
    sheet = read(tmp_path, with_sheet(f'<row r="1">{cells}</row>')).sheet
    assert sheet.rows[0].texts == ["101", "2.5"]
