"""marks.html in a real browser, on a class of 150 whose names hold markup."""

from dataclasses import replace
from random import Random

import pytest
import yaml
from playwright.sync_api import expect

from classes import copies_among, records, strategy
from cutcard.core.text import Note
from cutcard.grading.flags.matches import CommonCause
from cutcard.grading.mark import remark_on
from cutcard.grading.marksheet import Marksheet, advice_on_deals, summary_of
from cutcard.publish.marks.page import marks_page
from cutcard.store.store import Store
from made_up import CRASH, NO_START, league_with, marked

pytestmark = [pytest.mark.slow, pytest.mark.needs("chromium")]

MARKUP = [
    "<script>window.ran = 1</script>",
    '"><img src=x onerror="window.ran = 1">',
    "</td></tr></table><h1>Gone</h1><!--",
    "{{ 7 * 7 }} &amp; Zoë",
]


def noted(grade, note, is_held):
    remark = remark_on(note.to_decide(), is_held, grade.id, grade.id, "league.yaml")
    return replace(grade, flags=(note.text,), urgent=(note.text,), notes=(remark,))


def class_of_150(folder, odd):
    """`odd` has text for the first few names, and for every other place that shows users' text."""
    criteria = [
        "name: Never expelled, points: 10, test: no_faults",
        "name: Fox, points: 25, test: win_rate, against: builtin:zero, role: 1, zero_at: 30%",
        "name: Hounds, points: 25, test: win_rate, against: builtin:zero, role: 2, zero_at: 30%",
        "name: Strength, points: 40, test: score, zero_at: -10, full_at: 20",
    ]
    league, random = league_with(folder, criteria, deals=30), Random(1)
    strengths = {f"s{n:03}": random.gauss(9, 5) for n in range(150)}
    results = {id_: [random.gauss(x, 9) for _ in range(60)] for id_, x in strengths.items()}
    results |= {"s007": [(-20, NO_START)] * 60, "s011": [(-20, CRASH), 9] * 30}
    names = [*odd, *(f"Madeup, Student {n}" for n in range(len(odd), 150))]
    by_id = sorted(marked(league, **results).items())
    grades = [replace(each, name=name) for (_, each), name in zip(by_id, names, strict=True)]
    flag = f"it has no mark: {odd[0]}.rar is a RAR archive"
    nothing = {"points": None, "margin": None, "criteria": (), "status": "unreadable"}
    grades[5] = replace(noted(grades[5], Note.of("unreadable", "{x}", x=flag), True), **nothing)
    work = {
        f"s{n:03}": f"# {odd[0]}\n" + strategy(n // 2, 500 if n > 137 else 12)
        for n in range(100, 140)
    }
    work["s101"] += "print('my own line', 1, 2, 3, 4, 5)\n"
    with Store(folder, create=True) as store:
        copies = copies_among(store, records(store, work))
    for note in copies.notes:
        grades[int(note.subject[1:])] = noted(grades[int(note.subject[1:])], note, False)
    worth = {each.name: each.points for each in league.rubric.criteria}
    stray = Note.of("not_on_roster", "it was handed in, but is not on the roster")
    stranger = noted(replace(grades[20], id=odd[1], entrant=odd[1], name=""), stray, False)
    sheet = Marksheet(odd[2], 100, (*worth,), (*grades,), (stranger,), None, (odd[3],), None)
    sheet = replace(
        sheet, summary=summary_of(grades, worth), deals_advice=advice_on_deals(grades, 2)
    )
    faults = [CommonCause(f"exception: {odd[0]}", ("s007", "s011"), odd[1], 150)]
    (folder / "marks.html").write_text(marks_page(sheet, worth, faults, copies), encoding="utf-8")
    return folder / "marks.html", sheet


@pytest.fixture(scope="module")
def marks(tmp_path_factory):
    return class_of_150(tmp_path_factory.mktemp("marks"), MARKUP)


def column(page, number):
    cells = page.locator(f"#marks-table tbody tr:not([hidden]) > :nth-child({number})")
    return [text.strip() for text in cells.all_text_contents()]


def margin_of(grade):
    return f"\u2212{round(grade.points - grade.low, 2):g}, +{round(grade.high - grade.points, 2):g}"


def test_it_shows_the_class_with_names_as_text_and_fits_the_screen(screen, marks):
    path, sheet = marks
    requests = []
    screen.on("request", lambda request: requests.append(request.url))
    screen.goto(path.as_uri())
    assert requests == [path.as_uri()]
    assert column(screen, 2)[:4] == MARKUP and len(column(screen, 1)) == 151
    assert screen.locator("h1").count() == 1 and screen.locator("img").count() == 0
    assert column(screen, 4)[0] == margin_of(sheet.grades[0]) and column(screen, 3)[5] == ""
    assert "leave `deals` out" in screen.inner_text("#advice")
    bars = screen.locator("#spread rect title").all_text_contents()
    assert sum(int(bar.split()[-2]) for bar in bars) == sheet.summary.count == 149
    assert "2 submissions" in screen.inner_text("#faults")
    waiting = screen.inner_text("#waiting")
    assert "RAR archive" in waiting and "not on the roster" in waiting and MARKUP[3] in waiting
    assert screen.evaluate("document.documentElement.scrollWidth <= innerWidth")
    screen.get_by_role("searchbox").fill("nobody has this name")
    screen.locator("#waiting a").last.click()
    expect(screen.locator("tr:target")).to_be_in_viewport()
    assert MARKUP[1] in screen.inner_text("tr:target")


def test_it_is_sorted_and_searched(page, marks):
    path, sheet = marks
    page.goto(path.as_uri())
    page.get_by_role("button", name="Mark", exact=True).click()
    points = sorted((each.points for each in sheet.everyone if each.criteria), reverse=True)
    assert column(page, 3) == [*(f"{each:g}" for each in points), ""]
    page.get_by_role("button", name="Margin").click()
    assert column(page, 4)[0] == margin_of(max(sheet.everyone, key=lambda each: each.margin or 0))
    for words, found in [("zoe", ["s003"]), ("<script>", ["s000"]), ("unreadable", ["s005"])]:
        page.get_by_role("searchbox").fill(words)
        assert column(page, 1) == found
    assert page.inner_text("#marks-table-status") == "1 of 151 students found."


def test_held_marks_come_first_with_the_lines_that_settle_them(page, marks):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(marks[0].as_uri())
    expect(page.locator(".decision h3")).to_have_text(
        ["1 mark held", "40 students to look at", "1 student to look at"]
    )
    copied = page.locator(".decision").nth(1)
    copied.get_by_role("button", name="Copy").click()
    expect(copied.get_by_role("button")).to_have_text("Copied")
    lines = yaml.safe_load(page.evaluate("navigator.clipboard.readText()"))
    assert lines == {"grading": {"reviewed": [f"s{n}" for n in range(100, 140)]}}


def test_a_suspected_copy_is_beside_its_like_with_the_shared_lines_marked(page, marks):
    page.goto(marks[0].as_uri())
    expect(page.locator("#copies details")).to_have_count(20)
    pair = page.locator("#copies details").first
    page.get_by_role("link", name="Compare with Madeup, Student 100").click()
    expect(pair.locator("pre").first).to_be_in_viewport()
    expect(pair.locator("h3")).to_have_text(
        ["s100 Madeup, Student 100", "s101 Madeup, Student 101"]
    )
    expect(pair.locator("pre")).to_contain_text([MARKUP[0], "my own line"])
    marked = "".join(pair.locator("pre").last.locator("mark").all_text_contents())
    assert marked.count(" if ") == 12 and "my own line" not in marked
    assert marks[0].stat().st_size < 3_000_000


def test_a_margin_reaches_only_as_far_as_the_mark_could_move(marks):
    ready = [each for each in marks[1].ready if each.margin]
    assert all(0 <= each.low <= each.points <= each.high <= 100 for each in ready)
    assert any(each.high - each.points < each.margin / 2 for each in ready)


@pytest.mark.parametrize("width", [375, 1024])
def test_the_notes_can_be_read_without_scrolling_sideways(look, marks, width):
    boxes = look(marks[0].as_uri(), width, 667, "#marks-table")("""
        const notes = [...document.querySelectorAll("#marks-table details")].slice(0, 8);
        for (const each of notes) each.open = true;
        return notes.map((each) => each.getBoundingClientRect().toJSON());
    """)
    assert all(box["left"] >= 0 and box["right"] <= width and box["width"] > 250 for box in boxes)
