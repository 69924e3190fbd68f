"""Rosters and gradebooks, as platforms export them and spreadsheets save them."""

import csv
import html
import io
import re
from dataclasses import replace

import pytest

from cutcard import ConfigError
from cutcard.course.roster import Roster
from cutcard.grading.mark import CriterionMark, Grade
from cutcard.grading.marksheet import Change, Marksheet
from cutcard.publish.marks.gradebook import Gradebook
from helpers import write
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
CANVAS_UPLOAD = """\
Student,ID,SIS User ID,SIS Login ID,Section,Homework 6 (2)\r
,,,,,Manual Posting\r
    Points Possible,,,,,100.00\r
"One, \u00c9ve",11,007,one,"A ""x""\",{0}\r
"Two, Bo",12,008,two,A,{1}\r
"Three, Cy",13,,three,A,{2}\r
"Four, Di",14,,four,A,{3}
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
"One"\t"\u8a31"\t"11"\t"21"\t""\t"{0}"
"Two"\t"B"\t"12"\t"22"\t""\t"{1}"
"Three"\t"C"\t"13"\t"23"\t""\t"{2}"
"Four"\t"D"\t"14"\t"24"\t""\t"{3}"
"""


def said(notes, *facts):
    """Each note's code, with those of its facts."""
    return [(each.code, *(each.facts.get(name) for name in facts)) for each in notes]


def fill(tmp_path, data, title=None, **options):
    (tmp_path / "g.csv").write_bytes(data)
    ids = [each.id for each in GRADES]
    return Gradebook(tmp_path / "g.csv", ids, title, "Homework 6", **options)


def graded_before(folder, book, grades):
    """Leave the grades.json of a grading that filled this gradebook."""
    typed = book.fill(grades, 100).typed
    sheet = Marksheet("Homework 6", 100, (), tuple(grades), (), None, (), book.title, typed=typed)
    write(folder, {"grades.json": sheet.to_json()})
    return folder


BLACKBOARD_UPLOAD = re.sub(r'\t""|\t"Total [^"]*"', "", BLACKBOARD)
TITLE = "Exported today\r\n\r\n"
ESCAPED = '"&lt;b&gt;a ""rar"";&#32;&#61;1"'


@pytest.mark.parametrize(
    ("template", "upload", "encoding", "marks"),
    [
        (CANVAS, CANVAS_UPLOAD, "utf-8", ["87.5", "0", "EX", ""]),
        (CANVAS, CANVAS_UPLOAD, "cp1252", ["87.5", "0", "EX", ""]),
        (TITLE + CANVAS, TITLE + CANVAS_UPLOAD, "utf-16", ["87.5", "0", "EX", ""]),
        (MOODLE, MOODLE, "utf-8", ["87.5", "0", "", ""]),
        (TRANSLATED, TRANSLATED, "utf-8", ["87,5", "0", "", ""]),
        (BLACKBOARD, BLACKBOARD_UPLOAD, "utf-16-le", ["87.5", "0", "", ""]),
    ],
    ids=["canvas", "cp1252", "title rows", "moodle", "translated moodle", "blackboard"],
)
def test_the_upload_has_the_students_as_they_were_and_one_assignment(
    tmp_path, template, upload, encoding, marks
):
    before = template.format(*[""] * 4, a="", b="", c="", d="")
    after = upload.format(*marks, a="Loads 10/10", b="Loads 10/10", c="excused", d=ESCAPED)
    book = fill(tmp_path, before.encode(encoding))
    assert book.fill(GRADES, 100).data == after.encode(encoding)
    told = ["encoding_guessed"] * (encoding == "cp1252")
    assert [each.code for each in book.fill(GRADES, 100).notes] == told
    assert said(book.fill(GRADES, 90).for_upload, "out_of", "points")[0] == (
        "marks_scaled",
        100,
        90,
    )


def test_canvas_keeps_each_column_that_its_import_counts_on_and_no_notes(tmp_path):
    naming = "Student,ID,SIS User ID,SIS Login ID,Integration ID,Root Account,Section"
    export = f"{naming},Notes,Homework 6 (2),Override Score\nPoints Possible,,,,,,,,100,\nA,11,a,b,c,d,e,ill,,70\n"
    upload = f"{naming},Homework 6 (2)\nPoints Possible,,,,,,,100\nA,11,a,b,c,d,e,87.5\n"
    assert fill(tmp_path, export.encode()).fill(GRADES, 100).data.decode() == upload


def test_the_column_is_chosen_or_added_and_never_guessed(tmp_path):
    canvas = (
        CANVAS.format("", "", "", "").replace("Homework 6", "Project").replace("1.50", "").encode()
    )
    assert b'""",8.75\r\n' in fill(tmp_path, canvas, "quiz").fill(GRADES, 100).data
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
    bare = fill(tmp_path, b"Student,ID,Section\nPoints Possible,,\nA,11,\n").fill(GRADES, 90)
    assert bare.data == b"Student,ID,Section,Homework 6\nPoints Possible,,,90\nA,11,,87.5\n"


@pytest.mark.parametrize("old_mark", ["", "71", "A-"])
@pytest.mark.parametrize(
    "export",
    [
        "Student,ID,Essay (1)\nPoints Possible,,20\nA,11,{}\n",
        "Username,Essay [Total Pts: 20 Score] |1\n11,{}\n",
        "Username,Essay Points Grade <Numeric MaxPoints:20>\n#11,{}\n",
    ],
)
def test_a_column_of_another_name_is_filled_only_if_it_is_asked_for(tmp_path, export, old_mark):
    data = export.format(old_mark).encode()
    with pytest.raises(ConfigError, match=r"no one column is called Homework 6.*--column: Essay"):
        fill(tmp_path, data)
    assert f"11,{old_mark or 17.5}" in fill(tmp_path, data, "Essay").fill(GRADES, 100).data.decode()


def test_a_title_that_names_no_assignment_will_do_while_it_has_no_marks(tmp_path):
    assert fill(tmp_path, b"id,Grade\n11,\n").title == "Grade"
    with pytest.raises(ConfigError, match="say which column"):
        fill(tmp_path, b"id,Grade\n11,\n12,71\n")
    two = b"Student,ID,Homework 6 (late) (2),Homework 6 (1)\nPoints Possible,,9,9\nA,11,,5\n"
    assert fill(tmp_path, two).title == fill(tmp_path, two, "homework 6").title == "Homework 6 (1)"


@pytest.mark.parametrize("title", [None, "Homework 6"])
@pytest.mark.parametrize(
    "last",
    [
        "Homework 6 [Total Pts: up to 0 Score] |77",
        "Homework 6 [Puntos totales: hasta 100 Puntuaci\u00f3n] |77",
        "Coursework [Total Pts: up to 1,499 Score] |77",
        "Weighted Total [Total Pts: up to 0 Percentage] |76",
        "Child Course ID",
    ],
)
def test_blackboard_must_have_a_column_that_takes_marks(tmp_path, last, title):
    export = f'Username,Last Access,Availability,"{last}"\n11,,Yes,\n'
    with pytest.raises(ConfigError, match="Make the column in Blackboard first"):
        fill(tmp_path, export.encode(), title)


@pytest.mark.parametrize(
    ("bracket", "expected"),
    [
        ("Total Pts: 1,000 Score", "875"),
        ("Total Pts: 1,000.5 Score", "875.44"),
        ("Total Pts: 12.125 Score", "10.61"),
        ("Total Pts: 20", "17.5"),
        ("Puntos totales: 1.000 Puntuaci\u00f3n", "875"),
        ("Puntos totales: 12,5 Puntuaci\u00f3n", "10.94"),
        ("Total des points\xa0: 1\u202f000 Score", "875"),
        ("\u603b\u5206\uff1a1,000 \u5206\u6570", "875"),
    ],
)
def test_blackboards_maximum_is_read_in_any_language(tmp_path, bracket, expected):
    export = f'Username,"Homework 6 [{bracket}] |7"\n11,\n'
    assert (
        fill(tmp_path, export.encode()).fill(GRADES, 100).data.endswith(f"11,{expected}\n".encode())
    )


def test_a_translated_blackboard_export_has_its_usernames_and_its_statuses(tmp_path):
    head = "Apellidos,Nombre,Nombre de usuario,ID de estudiante,Homework 6 [Puntos totales: 100] |7"
    export = head + "\nA,Al,11,1,{}\nB,Bo,12,2,{}\nC,Cy,15,3,Por calificar\nD,Di,16,4,{}\n"
    before = export.format("Por calificar", "Exento", "Por calificar")
    filled = fill(tmp_path, before.encode()).fill(GRADES[:2], 100)
    assert filled.data.decode() == export.format("87.5", "Exento", "Por calificar")


@pytest.mark.parametrize(
    "export",
    [
        "Student,ID,Homework 6 (2)\nA,11,\n",
        "Username,Homework 6 |4\n11,\n",
        "Username,Homework 6 Points Grade\n#11,\n",
        "Identifier,Grade,Maximum grade\nParticipant 11,,40.00\nParticipant 12,,50.00\n",
    ],
)
def test_a_platforms_column_with_no_maximum_is_refused(tmp_path, export):
    with pytest.raises(ConfigError, match="does not give one maximum for"):
        fill(tmp_path, export.encode())


def moodle(one="", two="", a="", b=""):
    return MOODLE.format(one, two, "", "", a=a, b=b, c="", d="").encode()


def first_two(filled):
    return [(row[3], row[6]) for row in csv.reader(io.StringIO(filled.data.decode()))][1:3]


def test_what_a_person_typed_is_kept_unless_it_is_to_be_overwritten(tmp_path):
    export = moodle("0.00", "", "Zero by decision of the panel", "Loads 10/10. See me")
    filled = fill(tmp_path, export).fill(GRADES, 100)
    assert first_two(filled) == [
        ("0.00", "Zero by decision of the panel"),
        ("0", "Loads 10/10. See me"),
    ]
    assert said(filled.kept, "ids") == [("marks_kept", ["11"]), ("comments_kept", ["12"])]
    assert (filled.replaced, filled.notes) == ((), [])
    assert first_two(fill(tmp_path, moodle("40")).fill(GRADES, 100))[0] == ("40", "")

    filled = fill(tmp_path, export, overwrite=True).fill(GRADES, 100)
    assert first_two(filled) == [("87.5", "Loads 10/10"), ("0", "Loads 10/10")]
    assert (filled.replaced, filled.kept, filled.typed) == ((Change("11", "0.00", "87.5"),), [], ())


def test_our_own_marks_and_comments_are_replaced_from_any_earlier_grading(tmp_path):
    first = [mark("11", "graded", 40, "a <b>\nc"), mark("12", "missing", None, "nothing came")]
    second = [mark("11", "graded", 60), mark("12", "graded", 30)]
    book = fill(tmp_path, moodle())
    earlier = [
        graded_before(tmp_path / "2", book, second),
        graded_before(tmp_path / "1", book, first),
    ]
    export = moodle("40.00", "", "<p>Loads 10/10. a &lt;b&gt;<br />c</p>", "nothing came")
    filled = fill(tmp_path, export, earlier=[tmp_path / "none", *earlier]).fill(GRADES, 100)
    assert first_two(filled) == [("87.5", "Loads 10/10"), ("0", "Loads 10/10")]
    assert (filled.kept, filled.replaced) == ([], ())
    swapped = fill(tmp_path, moodle("30.00", "60.00"), earlier=earlier).fill(GRADES, 100)
    assert said(swapped.kept, "ids") == [("marks_kept", ["11", "12"])]


@pytest.mark.parametrize("first_points", [0, 55])
def test_a_persons_mark_stays_theirs_even_if_ours_was_once_the_same(tmp_path, first_points):
    export = moodle("0.00")
    earlier = graded_before(
        tmp_path / "1", fill(tmp_path, export), [mark("11", "graded", first_points)]
    )
    assert first_two(fill(tmp_path, export, earlier=[earlier]).fill(GRADES, 100))[0] == ("0.00", "")


def test_a_mark_that_we_put_in_another_column_is_not_ours_in_this_one(tmp_path):
    export = CANVAS.format("40", "", "", "").replace("1.50", "").encode()
    earlier = graded_before(
        tmp_path / "1", fill(tmp_path, export, "Quiz"), [mark("11", "graded", 40)]
    )
    assert fill(tmp_path, export, earlier=[earlier]).fill(GRADES, 100).typed == ("11",)


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_held_students_cells_stay_as_they_were(tmp_path, overwrite):
    held = [mark(id_, "held", None, "it waits") for id_ in ("11", "12")]
    export = moodle("", "55", "", "oral exam")
    filled = fill(tmp_path, export, overwrite=overwrite).fill(held, 100)
    assert (filled.data, filled.kept) == (export, [])


@pytest.mark.parametrize(
    ("old", "new"), [("Needs Grading", "87.5"), ("Needs Grading(60.00)", None)]
)
def test_blackboards_status_is_no_mark_unless_it_has_one(tmp_path, old, new):
    filled = fill(tmp_path, BLACKBOARD.format(old, "", "", "").encode()).fill(GRADES, 100)
    assert f'"21"\t"{new or old}"' in filled.data.decode()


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
        ("id,login\n77,AbC7\nAbC7,77", "login has the same ones on other rows"),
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
    assert b",12.5\r\n" in filled.data and filled.for_upload[0].code == "marks_scaled"
    moodle = MOODLE.replace("100.00", "10.00").format(*[""] * 4, a="", b="", c="", d="")
    filled = fill(tmp_path, moodle.encode()).fill(GRADES, 70)
    assert b'late",10,10.00' in filled.data and said(filled.for_upload, "ids")[1] == (
        "capped",
        ["11"],
    )


def test_an_excuse_is_never_overwritten_and_every_other_change_is_listed(tmp_path):
    export = CANVAS.format("EX", "95.00", "40", "7").encode()
    filled = fill(tmp_path, export, overwrite=True).fill(GRADES, 100)
    assert filled.data == CANVAS_UPLOAD.format("EX", "0", "EX", "7").encode()
    assert [tuple(vars(each).values()) for each in filled.replaced] == [
        ("12", "95.00", "0"),
        ("13", "40", "EX"),
    ]
    assert said(filled.kept, "ids") == [("excused_in_gradebook", ["11"])]
    assert (
        not fill(tmp_path, CANVAS.format("87.50", "0.00", "EX", "").encode(), overwrite=True)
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
    assert said(filled.for_upload, "ids", "platform")[1:] == [
        ("excuse_by_hand", ["13"], "Brightspace")
    ]
    over = fill(tmp_path, BRIGHTSPACE.encode(), "quiz", overwrite=True).fill(GRADES[:3], 50)
    assert b"#11,#one,8.75,#" in over.data
    assert said(over.for_upload, "ids")[-1] == ("may_be_capped", ["11"])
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
    export = "LastName,FirstName,ID,Section,Homework 6 (70)\n  Points Possible,,,,50.00\nA,B,11,A,{}\nC,D,13,A,{}\n"
    filled = fill(tmp_path, export.format("", "").encode()).fill(GRADES, 100)
    assert filled.data.decode() == export.format("43.75", "EX")


def test_what_canvas_would_do_to_the_marks_is_said(tmp_path):
    book = fill(tmp_path, CANVAS.format(*[""] * 4).encode())
    first, second, excused, _ = (replace(each, team="Red") for each in GRADES)
    assert said(book.fill([first, second], 100).for_upload, "teams") == [
        ("marks_differ_in_group", ["Red"])
    ]
    alike = book.fill([first, replace(second, points=87.5), excused], 100)
    assert alike.notes == alike.for_upload == []
    held = replace(second, status="held", points=None, late_penalty=5, team=None)
    late = book.fill([replace(first, late_penalty=5), held], 100)
    assert said(late.for_upload, "ids") == [("penalised_twice", ["11"])]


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
        "Identifier,Grade,Maximum grade\nParticipant 11,,20.000\n",
    ],
)
def test_the_maximum_is_found_however_it_is_spelled(tmp_path, export):
    assert b"11,17.5" in fill(tmp_path, export.encode()).fill(GRADES[:1], 100).data


@pytest.mark.parametrize("most", ["1,000.00", "1.000,00", "1\xa0000,00"])
def test_canvass_maximum_may_have_thousands(tmp_path, most):
    export = f'Student,ID,Homework 6 (2)\nPoints Possible,,"{most}"\nA,11,\n'
    assert fill(tmp_path, export.encode()).fill(GRADES, 100).data.endswith(b"A,11,875\n")
