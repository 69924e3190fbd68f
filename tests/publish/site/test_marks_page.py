"""marks.html in a real browser, on a class of 150 whose names hold markup."""

from dataclasses import replace
from random import Random

import pytest

from cutcard.grading.flags.matches import CommonCause
from cutcard.grading.marksheet import Marksheet, advice_on_deals, summary_of
from cutcard.publish.marks.page import marks_page
from made_up import CRASH, NO_START, league_with, marked

pytestmark = [pytest.mark.slow, pytest.mark.needs("chromium")]

MARKUP = [
    "<script>window.ran = 1</script>",
    '"><img src=x onerror="window.ran = 1">',
    "</td></tr></table><h1>Gone</h1><!--",
    "{{ 7 * 7 }} &amp; Zoë",
]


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
    nothing = {"points": None, "margin": None, "criteria": (), "flags": (flag,), "urgent": (flag,)}
    grades[5] = replace(grades[5], status="unreadable", **nothing)
    worth = {each.name: each.points for each in league.rubric.criteria}
    stray = ("it was handed in, but is not on the roster",)
    stranger = replace(grades[20], id=odd[1], name="", flags=stray, urgent=stray)
    sheet = Marksheet(odd[2], 100, (*worth,), (*grades,), (stranger,), None, (odd[3],), None)
    sheet = replace(
        sheet, summary=summary_of(grades, worth), deals_advice=advice_on_deals(grades, 100)
    )
    faults = [CommonCause(f"exception: {odd[0]}", ("s007", "s011"), odd[1], 150)]
    (folder / "marks.html").write_text(marks_page(sheet, worth, faults), encoding="utf-8")
    return folder / "marks.html", sheet


@pytest.fixture(scope="module")
def marks(tmp_path_factory):
    return class_of_150(tmp_path_factory.mktemp("marks"), MARKUP)


def column(page, number):
    cells = page.locator(f"#marks-table tbody tr:not([hidden]) > :nth-child({number})")
    return [text.strip() for text in cells.all_text_contents()]


def test_it_shows_the_class_with_names_as_text_and_fits_the_screen(screen, marks):
    path, sheet = marks
    requests = []
    screen.on("request", lambda request: requests.append(request.url))
    screen.goto(path.as_uri())
    assert requests == [path.as_uri()]
    assert column(screen, 2)[:4] == MARKUP and len(column(screen, 1)) == 151
    assert screen.locator("h1").count() == 1 and screen.locator("img").count() == 0
    assert column(screen, 4)[0] == f"±{sheet.grades[0].margin:g}" and column(screen, 3)[5] == ""
    assert f"About {sheet.deals_advice.deals:,} deals" in screen.inner_text("#advice")
    bars = screen.locator("#spread rect title").all_text_contents()
    assert sum(int(bar.split()[-2]) for bar in bars) == sheet.summary.count == 149
    assert "2 submissions" in screen.inner_text("#faults")
    waiting = screen.inner_text("#waiting")
    assert "RAR archive" in waiting and "not on the roster" in waiting and MARKUP[3] in waiting
    assert screen.evaluate("document.documentElement.scrollWidth <= innerWidth")
    screen.locator("#waiting a").last.click()
    assert MARKUP[1] in screen.inner_text("tr:target")


def test_it_is_sorted_and_searched(page, marks):
    path, sheet = marks
    page.goto(path.as_uri())
    page.get_by_role("button", name="Mark", exact=True).click()
    points = sorted((each.points for each in sheet.everyone if each.criteria), reverse=True)
    assert column(page, 3) == [*(f"{each:g}" for each in points), ""]
    page.get_by_role("button", name="Margin").click()
    assert column(page, 4)[0] == f"±{max(each.margin or 0 for each in sheet.everyone):g}"
    for words, found in [("zoe", ["s003"]), ("<script>", ["s000"]), ("unreadable", ["s005"])]:
        page.get_by_role("searchbox").fill(words)
        assert column(page, 1) == found
    assert page.inner_text("#marks-table-status") == "1 of 151 students found."
