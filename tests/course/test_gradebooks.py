"""Rosters and gradebooks, as platforms export them and spreadsheets save them."""

import csv
import html
import io
from dataclasses import replace

import pytest

from cutcard import ConfigError
from cutcard.course.roster import Roster
from cutcard.grading.mark import CriterionMark, Grade
from cutcard.publish.marks.gradebook import Gradebook
from workbooks import rows_of, workbook

IDS = ["0012345", "AbC7", "77"]


def mark(id_, status, points, explanation=""):
    criteria = (CriterionMark("Loads", "loads", 10, 10, "", False, None),) * (status == "graded")
    return Grade(id_, "", status, points, points, False, 0, None, criteria, explanation, ())


GRADES = [
    mark("11", "graded", 87.5),
    mark("12", "graded", 0),
    mark("13", "excused", None, "excused"),
    mark("14", "unreadable", None, '<b>a "rar"; =1'),
]
# Each has {0} to {3} where the four students' marks go, and {a} to {d} for their comments.
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (1),Homework 6 (2),Final Score\r
,,,,,Manual Posting,Manual Posting,\r
    Points Possible,,,,,10.00,100.00,(read only)\r
"One, \u00c9ve",11,007,one,"A ""x""\",1.50,{0},=A1\r
"Two, Bo",12,008,two,A,,{1},\r
"Three, Cy",13,,three,A,,{2},\r
"Four, Di",14,,four,A,,{3},
"""
MOODLE = """\
\ufeffIdentifier,"Full name",Status,Grade,"Maximum Grade","Last modified (grade)","Feedback comments"
"Participant 11","One","Submitted\nlate",{0},100.00,-,{a}
"Participant 12",Two,Submitted,{1},100.00,-,{b}
"Participant 13",Three,None,{2},100.00,-,{c}
"Participant 14",Four,Submitted,{3},100.00,-,{d}
"""
TRANSLATED = """\
\ufeffTunniste;Koko nimi;Arvosana;Maksimiarvosana;Palautekommentit
Osallistuja11;One;{0};100,00;{a}
Osallistuja12;Two;{1};100,00;{b}
Osallistuja13;Three;{2};100,00;{c}
Osallistuja14;Four;{3};100,00;{d}"""
BLACKBOARD = """\
\ufeff"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Total [Total Pts: up to 100 Score] |1"\t"Homework 6 [Total Pts: 100 Score] |42"
"One"\t"\u8a31"\t"11"\t"14"\t""\t"{0}"
"Two"\t"B"\t"12"\t"13"\t""\t"{1}"
"Three"\t"C"\t"13"\t"12"\t""\t"{2}"
"Four"\t"D"\t"14"\t"11"\t""\t"{3}"
"""


def said(notes, *facts):
    """Each note's code, with those of its facts."""
    return [(each.code, *(each.facts.get(name) for name in facts)) for each in notes]


def fill(tmp_path, data, title=None):
    (tmp_path / "g.csv").write_bytes(data)
    return Gradebook(tmp_path / "g.csv", [each.id for each in GRADES], title, "Homework 6")


@pytest.mark.parametrize(
    ("template", "encoding", "marks", "last_comment"),
    [
        (CANVAS, "utf-8", ["87.5", "0", "EX", "5"], ""),
        (CANVAS, "cp1252", ["87.5", "0", "EX", "5"], ""),
        ("Exported today\r\n\r\n" + CANVAS, "utf-16", ["87.5", "0", "EX", "5"], ""),
        (MOODLE, "utf-8", ["87.5", "0", "", "5"], '"&lt;b&gt;a ""rar"";&#32;&#61;1"'),
        (TRANSLATED, "utf-8", ["87,5", "0", "", "5"], '"&lt;b&gt;a ""rar"";&#32;&#61;1"'),
        (BLACKBOARD, "utf-16-le", ["87.5", "0", "", "5"], ""),
    ],
    ids=["canvas", "cp1252", "title rows", "moodle", "translated moodle", "blackboard"],
)
def test_only_the_marks_change(tmp_path, template, encoding, marks, last_comment):
    before = template.format("", "3", "", "5", a="", b="", c="", d="")
    after = template.format(*marks, a="Loads 10/10", b="Loads 10/10", c="excused", d=last_comment)
    book = fill(tmp_path, before.encode(encoding))
    assert book.fill(GRADES, 100).data == after.encode(encoding)
    told = ["encoding_guessed"] * (encoding == "cp1252")
    told += ["two_columns_of_ids"] * (template is BLACKBOARD)
    assert [each.code for each in book.fill(GRADES, 100).notes] == told
    assert said(book.fill(GRADES, 90).notes, "out_of", "points")[-1] == ("marks_scaled", 100, 90)


def test_the_column_is_chosen_or_added_and_never_guessed(tmp_path):
    canvas = CANVAS.format("", "", "", "").replace("Homework 6", "Project").encode()
    assert b'""",8.75,,=A1' in fill(tmp_path, canvas, "quiz").fill(GRADES, 100).data
    for title, words in [
        (None, r"--column: Quiz \(1\), Project"),
        ("Projcet", "did you mean Project"),
        ("Final Score", "Canvas ignores"),
        ("ID", "holds the ids"),
    ]:
        with pytest.raises(ConfigError, match=words):
            fill(tmp_path, canvas, title)
    plain = fill(tmp_path, b"id;name\n11;A\n12\n99;C\n")
    assert plain.fill(GRADES, 100).data == b"id;name;Homework 6\n11;A;87,5\n12;;0\n99;C;\n"
    assert said(plain.fill(GRADES, 100).notes, "ids") == [("no_row", ["13", "14"])]


def test_another_assignments_marks_are_never_overwritten_unasked(tmp_path):
    export = "Student,ID,SIS User ID,Homework 5 (1)\nA,11,,{}\nB,12,,\n"
    for old_mark in (71, "A-"):
        with pytest.raises(ConfigError, match="say which column"):
            fill(tmp_path, export.format(old_mark).encode())
    assert fill(tmp_path, export.format("").encode()).title == "Homework 5 (1)"
    two = b"Student,ID,Homework 6 (late) (2),Homework 6 (1)\nA,11,,5\n"
    assert fill(tmp_path, two).title == fill(tmp_path, two, "homework 6").title == "Homework 6 (1)"


def test_a_student_with_no_mark_keeps_the_teachers_own_comment(tmp_path):
    export = MOODLE.format("", "", "", "55", a="", b="", c="", d="oral exam")
    assert (
        fill(tmp_path, export.encode()).fill(GRADES, 100).data.endswith(b"55,100.00,-,oral exam\n")
    )


def students(tmp_path, text, ids=IDS):
    (tmp_path / "r.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    roster = Roster(tmp_path / "r.csv", ids)
    roster.check_matches(ids)
    return [student.known_as or f"({student.id})" for student in roster.students]


@pytest.mark.parametrize(
    "text",
    [
        "id,name\n0012345,A\nAbC7,B\n77,C\n5,D\n",
        "Class list;;\n;;\nNAME;Student ID;\nA;12345;\n;;\nB; abc7 ;\nC;77,0;\nD;5;\n;;\n",
        'sep=|\r\nid|name\r\n="0012345"|A\r\nABC7|B\r\n\'77|C\r\n5|D',
        "0012345\nAbC7\n77\n5",
        "```csv\nName,ID\n-,-\nA,12345\nB,AbC7\nC,77\nD,5\nTotal,12427\n```\n",
        "id,first name,last name\n0012345,A,A\nAbC7,B,B\n77,C,C\n5,Made-up,Mean\nTotal,,",
        "ID\n12345.0\nAbC7\n\uff17\uff17\n5.0",
        "Matrikel\tVorname\n12,345\tA\nAbC7\tB\n77\tC\n5\tD\n".encode("utf-16"),
        "Student,ID,SIS User ID\nA,1,0012345\nB,2,AbC7\nC,3,77\nA,1,0012345\nD,4,5\nTotal,,\n",
    ],
)
def test_a_roster_as_spreadsheets_save_it(tmp_path, text):
    assert students(tmp_path, text) == [*IDS, "(5)"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("id\n12345\n77", ":2: the id 12345 could be 0012345 or 012345"),
        ("id\n77\n1.23457E+11", ":3: the id 1.23457E.11 has been rounded"),
        ("id,name\n77,A\n77,B", ":3: the id 77 is on line 2 too"),
        ("id,name\n77,Last, First", ":2: the row has more cells"),
        ('id,name\n77,"Last\nAbC7,B', ":2: a quotation mark is not closed"),
        ("id\n77\n077", ":3: the id 077 is on line 2 too"),
        ("id\n1\n2", "none of its ids"),
        ("id,name\n", "lists no students"),
        ("\n\n", "is empty"),
        (b"PK\x03\x04", "is a damaged workbook"),
    ],
)
def test_an_ambiguous_roster_says_why(tmp_path, text, words):
    with pytest.raises(ConfigError, match=words):
        students(tmp_path, text, [*IDS, "012345"])


def test_marks_are_scaled_to_the_column_and_moodles_are_capped(tmp_path):
    canvas = CANVAS.replace("100.00", "10.00").format(*[""] * 4)
    filled = fill(tmp_path, canvas.encode()).fill(GRADES, 70)
    assert b",12.5,=A1" in filled.data and filled.notes[0].code == "marks_scaled"
    moodle = MOODLE.replace("100.00", "10.00").format(*[""] * 4, a="", b="", c="", d="")
    filled = fill(tmp_path, moodle.encode()).fill(GRADES, 70)
    assert b'late",10,10.00' in filled.data and said(filled.notes, "ids")[1] == ("capped", ["11"])


def test_an_excuse_is_never_overwritten_and_every_other_change_is_listed(tmp_path):
    filled = fill(tmp_path, CANVAS.format("EX", "95.00", "40", "7").encode()).fill(GRADES, 100)
    assert filled.data == CANVAS.format("EX", "0", "EX", "7").encode()
    assert [tuple(vars(each).values()) for each in filled.replaced] == [
        ("12", "95.00", "0"),
        ("13", "40", "EX"),
    ]
    assert said(filled.notes, "ids") == [("excused_in_gradebook", ["11"])]
    assert (
        not fill(tmp_path, CANVAS.format("87.50", "0.00", "EX", "").encode())
        .fill(GRADES, 100)
        .replaced
    )


BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Email,Quiz Points Grade <Numeric MaxPoints:5>,Homework 6 Points Grade <Numeric MaxPoints:20 Weight:10>,End-of-Line Indicator
#11,#one,One,Al,a@x.org,4,,#
#12,#two,Two,Bo,b@x.org,3,,#
#13,#three,Three,Cy,c@x.org,2,7,#
"""


def test_brightspace_gets_only_its_keys_and_the_one_item(tmp_path):
    filled = fill(tmp_path, BRIGHTSPACE.encode()).fill(GRADES[:3], 100)
    assert filled.data.decode().splitlines() == [
        "OrgDefinedId,Username,Homework 6 Points Grade <Numeric MaxPoints:20 Weight:10>,End-of-Line Indicator",
        "#11,#one,17.5,#",
        "#12,#two,0,#",
        "#13,#three,7,#",
    ]
    assert said(filled.for_upload, "ids", "platform") == [("excuse_by_hand", ["13"], "Brightspace")]
    over = fill(tmp_path, BRIGHTSPACE.encode(), "quiz").fill(GRADES[:3], 50)
    assert b"#11,#one,8.75,#" in over.data
    assert said(over.notes, "ids")[-1] == ("may_be_capped", ["11"])
    bare = fill(tmp_path, b"Username,End-of-Line Indicator\n#11,#\n").fill(GRADES[:1], 100)
    assert bare.data.split(b"\r\n")[:2] == [
        b"Username,Homework 6 Points Grade <Numeric MaxPoints:100>,End-of-Line Indicator",
        b"#11,87.5,#",
    ]


@pytest.mark.parametrize(
    "template", [CANVAS, MOODLE, BRIGHTSPACE], ids=["canvas", "moodle", "brightspace"]
)
def test_a_gradebook_saved_as_a_workbook_gives_the_same_upload(tmp_path, template):
    text = template.format(*[""] * 4, a="", b="", c="", d="").lstrip("\ufeff").replace("=A1", "")
    uploads = [
        rows_of(fill(tmp_path, data).fill(GRADES, 100).data.decode("utf-8-sig"))
        for data in (text.encode(), workbook(Grades=rows_of(text)))
    ]
    assert uploads[0] == uploads[1] != rows_of(text)


def test_canvass_export_with_split_names_and_no_sis_id_is_canvass(tmp_path):
    export = "LastName,FirstName,ID,Section,Lab (70)\n  Points Possible,,,,50.00\nA,B,11,A,{}\nC,D,13,A,{}\n"
    filled = fill(tmp_path, export.format("", "").encode()).fill(GRADES, 100)
    assert filled.data.decode() == export.format("43.75", "EX")


def test_what_canvas_would_do_to_the_marks_is_said(tmp_path):
    book = fill(tmp_path, CANVAS.format(*[""] * 4).encode())
    first, second, excused, _ = (replace(each, team="Red") for each in GRADES)
    assert said(book.fill([first, second], 100).notes, "teams") == [
        ("marks_differ_in_group", ["Red"])
    ]
    alike = book.fill([first, replace(second, points=87.5), excused], 100)
    assert alike.notes == [] and said(alike.for_upload) == [("upload_fresh_export",)]
    late = book.fill([replace(first, late_penalty=5)], 100)
    assert said(late.notes, "ids") == [("penalised_twice", ["11"])]


@pytest.mark.parametrize(
    "titles", ["Identifier,Grade,Scale,Comments", "Tunniste,Arvosana,Asteikko,Palaute"]
)
def test_an_assignment_on_a_moodle_scale_is_refused(tmp_path, titles):
    rows = "".join(f'Participant {id_},,"Fail\nPass",\n' for id_ in (11, 12))
    with pytest.raises(ConfigError, match=r"marked on a scale \(Fail, Pass\)"):
        fill(tmp_path, f"{titles}\n{rows}".encode())


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_moodle_shows_a_comment_just_as_it_was_typed(tmp_path, encoding):
    typed = "Use n <= 10\u2076; -1 is O(2\u207f);=\n" + "long " * 500
    criterion = replace(GRADES[0].criteria[0], comment=typed)
    export = (
        MOODLE.lstrip("\ufeff").replace("Two", "Zo\u00eb").format(*[""] * 4, a="", b="", c="", d="")
    )
    data = (
        fill(tmp_path, export.encode(encoding))
        .fill([replace(GRADES[0], criteria=(criterion,))], 100)
        .data
    )
    comment = list(csv.reader(io.StringIO(data.decode())))[1][-1]
    assert html.unescape(comment.replace("<br>", "\n")) == f"Loads 10/10, {typed}"
    assert not any(piece.strip().startswith(("=", "-")) for piece in comment.split(";"))


def test_a_column_is_not_taken_for_one_with_the_same_digits(tmp_path):
    with pytest.raises(ConfigError, match=r"there is no column Lab 1\.1"):
        fill(tmp_path, b"Student,ID,Lab 11 (5)\nA,11,9\n", "Lab 1.1")


@pytest.mark.parametrize(
    "export",
    [
        "USERNAME,HOMEWORK 6 [TOTAL PTS: 20 SCORE] |4\n11,\n",
        "Username,Homework 6 points grade <Numeric Max Points:20>\n#11,\n",
        "Identifier,Grade,Maximum grade\nParticipant 11,,2.000E+01\n",
    ],
)
def test_the_maximum_is_found_however_it_is_spelled(tmp_path, export):
    assert b"11,17.5" in fill(tmp_path, export.encode()).fill(GRADES[:1], 100).data


def test_a_gradebook_with_one_students_name_beside_anothers_id_is_warned_of(tmp_path):
    grades = [replace(GRADES[0], name="Al One"), replace(GRADES[1], name="Bo Two")]
    export = 'Name,ID,Grade\n"{}",11,\n"{}",12,\n'
    assert (
        fill(tmp_path, export.format("One, Al", "Bob Two").encode()).fill(grades, 100).notes == []
    )
    swapped = fill(tmp_path, export.format("Two, Bo", "One, Al").encode()).fill(grades, 100)
    assert said(swapped.notes, "ids") == [("names_misplaced", ["11", "12"])]
