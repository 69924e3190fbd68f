"""The report of a whole class, on a phone and on a projector."""

import json
import shutil

import pytest
from playwright.sync_api import expect

import whole_class
from cutcard import ConfigError, read_standings
from cutcard.cli import main
from cutcard.publish.standings import render
from helpers import league_file, player, run

pytestmark = [pytest.mark.slow, pytest.mark.needs("chromium")]


@pytest.fixture(params=[(360, 640), (1280, 720)], ids=["phone", "projector"])
def screen(page, request):
    page.set_viewport_size(dict(zip(("width", "height"), request.param, strict=True)))
    return page


def visit(page, site, name="index.html"):
    page.goto((site / name).as_uri())
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def sort_by(page, title):
    if page.get_by_label("Sort by").is_visible():
        page.get_by_label("Sort by").select_option(title)
    else:
        page.get_by_role("button", name=title).click()


def is_uncovered(locator):
    return locator.evaluate(
        """(each) => {
            const { x, y, width } = each.getClientRects()[0];
            return each.contains(document.elementFromPoint(x + width / 2, y + 3));
        }"""
    )


def test_the_first_page_of_150_is_small_and_keeps_its_axis_in_sight(screen, built):
    site = built(whole_class.league_of_150)
    assert len(list((site / "replays").iterdir())) == 200
    assert (site / "index.html").stat().st_size < 400_000
    visit(screen, site)
    links = screen.locator("#standings-table tbody a")
    links.nth(100).focus()
    expect(screen.locator("#standings-table thead text").first).to_be_in_viewport()
    assert links.nth(100).bounding_box()["height"] < 25  # its name is not squeezed into two lines
    for number in range(99, 85, -1):
        screen.keyboard.press("Shift+Tab")
        assert is_uncovered(links.nth(number))


def test_back_finds_the_table_as_it_was_left(screen, built):
    visit(screen, built(whole_class.league_of_150))
    sort_by(screen, "Moved")
    screen.get_by_label("Find a player").fill("person 1")
    links = screen.locator("#standings-table tbody tr:visible a")
    before = links.all_inner_texts()
    rows = read_standings(built(whole_class.league_of_150).parent).standings
    gains = [next(x.previous_rank - x.rank for x in rows if x.id == id_) for id_ in before]
    assert gains == sorted(gains, reverse=True) and 10 < len(gains) < 150
    links.first.click()
    screen.go_back()
    expect(links).to_have_text(before)
    assert screen.locator("select").input_value() == "Moved"


def test_search_takes_any_apostrophe_or_hyphen(page, built):
    visit(page, built(whole_class.league_of_150))
    for typed, id_ in [
        ("o'madeup", 0),
        ("omadeup", 0),
        ("D\u2019Example", 1),
        ("jean\u2013luc", 1),
    ]:
        page.get_by_label("Find a player").fill(typed)
        expect(page.locator("#standings-table tbody tr:visible a")).to_have_text(
            [f"student00{id_}"]
        )


def test_two_bugs_with_one_exception_are_told_apart(screen, built):
    visit(screen, built(whole_class.league_of_150))
    screen.locator("#standings-table").get_by_role("link", name=whole_class.BUGGY).click()
    traces = screen.locator("[aria-labelledby=faults] pre")
    expect(traces).to_have_count(2)
    assert {"line 10" in each for each in traces.all_inner_texts()} == {True, False}


def test_any_two_stand_side_by_side(screen, built, capsys):
    site = built(whole_class.league_of_150)
    main(["replay", str(site.parent), "--format", "json", "--as", "student002"])
    seats = json.loads(capsys.readouterr().out)
    rival = next(x["id"] for x in seats if x["id"] != "student002")
    shared = [x["match"][:8] for x in seats if x["id"] == rival]
    rows = {row.id: row for row in read_standings(site.parent).standings}
    stranger = next(x for x in reversed(rows) if x > "student1" and x not in json.dumps(seats))

    visit(screen, site)
    screen.locator("#standings-table").get_by_role("link", name="student002").click()
    screen.locator("#pairs-table tr", has_text=rival).get_by_role("link").last.click()
    expect(screen.locator("#figures thead a")).to_have_text(["student002", rival])
    ranks = [str(rows[id_].rank) for id_ in ("student002", rival)]
    expect(screen.locator("#figures tbody tr").first.locator("td")).to_have_text(ranks)
    expect(screen.locator("#matches .id")).to_have_text(shared)
    assert screen.evaluate("document.documentElement.scrollWidth <= innerWidth")

    screen.get_by_label("The other").select_option(f"{stranger} (Madeup Person {stranger[-3:]})")
    expect(screen.locator("#record")).to_have_text("They have not shared a table.")
    is_tied = stranger in rows["student002"].tied_with
    screen.reload()
    expect(screen.locator("#verdict")).to_contain_text("too close" if is_tied else "clearly ahead")
    screen.goto((site / "pair.html").as_uri() + "#a=../index&b=nobody")
    expect(screen.locator("#verdict")).to_contain_text("not in this report")


def test_a_bracket_of_40_opens_at_its_final(screen, built):
    site = built(whole_class.knockout_of_40)
    visit(screen, site, "stages.html")
    winner = read_standings(site.parent).standings[0].id
    expect(screen.locator(".champion a")).to_have_text(winner)
    final = screen.locator(".table").last
    expect(final.get_by_role("link", name=winner)).to_be_in_viewport(ratio=1)
    expect(final.locator(".ahead .seed")).to_have_text(str(int(winner[-3:]) + 1))

    screen.get_by_label("Find a player").fill("person 39")
    expect(screen.locator(".table:visible")).to_contain_text(["student039"])
    expect(screen.locator("#stages-table-status")).to_have_text("1 of 63 tables found.")
    screen.get_by_label("Find a player").fill(winner)
    final.get_by_text("Watch 12 of 12").click()
    final.get_by_label("Replay 12").click()
    expect(screen.locator(".seat")).to_have_count(2)


def test_seeds_that_follow_the_class_list_are_kept_secret(tmp_path):
    results = whole_class.play(tmp_path / "drawn", 8, schedule="knockout")
    site = whole_class.published(results, anonymous=True, most_replays=0)
    assert 'class="seed"' not in (site / "stages.html").read_text()
    assert not any("student" in each.read_text() for each in site.glob("p*/*.js"))

    results = whole_class.play(tmp_path / "listed", 8, schedule="knockout", seeding="listed")
    with pytest.raises(ConfigError, match="tables follow the class list"):
        whole_class.published(results, anonymous=True, most_replays=0)


def test_an_unfinished_knock_out_has_a_bracket_and_nobody_is_first(screen, built):
    site = built(whole_class.knockout_of_40, 330)
    standings = read_standings(site.parent)
    places = [(row.rank, row.still_in) for row in standings.standings]
    assert places == [(9, True)] * 16 + [(17, False)] * 16 + [(33, False)] * 8
    assert render(standings, "table").count("still in") == 16
    visit(screen, site)
    expect(screen.locator("td.rank").first).to_have_text("still in")
    screen.get_by_role("link", name="the bracket").click()
    expect(screen.locator("h2")).to_have_text(["Stage 1", "Stage 2", "Stage 3"])
    expect(screen.get_by_text("Not yet settled")).to_have_count(8)
    expect(screen.locator(".champion")).to_have_count(0)


def test_a_swiss_shows_its_points_and_its_tie_break(screen, built):
    site = built(whole_class.swiss_of_40)
    row = next(each for each in read_standings(site.parent).standings if each.byes)
    visit(screen, site)
    own = screen.locator("#standings-table tr", has_text=row.id)
    assert f"{row.tie_break:.3f}" in own.inner_text() and "1 bye" in own.inner_text()
    expect(own).to_contain_text(f"{row.wins + row.draws + row.losses} meetings")
    visit(screen, site, "stages.html")
    gained = screen.locator(".table p", has_text=row.id).locator(".gained").all_inner_texts()
    assert len(gained) == 3 and sum(map(float, gained)) == pytest.approx(3 * row.score)


def test_a_search_of_a_contest_finds_one_players_tables_and_marks_the_player(page, built):
    visit(page, built(whole_class.swiss_of_40), "stages.html")
    table = page.locator(".table:not(.bye)").first
    one, other = table.locator("a bdi").all_inner_texts()[:2]
    page.get_by_label("Find a player").fill(f"{one} {other}")
    expect(page.locator(".table:visible")).to_have_count(0)
    page.get_by_label("Find a player").fill(f"madeup {one}")
    expect(page.locator(".table:visible")).to_have_count(3)
    expect(page.locator(".found a")).to_have_text([one] * 3)


def test_a_full_name_finds_no_longer_name_that_holds_it(page, tmp_path):
    files = {f"{id_}.py": player() for id_ in "ab"}
    files["names.csv"] = "id,name\na,Ann Lee\nb,Joanna Leeson\n"
    run(league_file(tmp_path, files, contestants=["*.py"], roster="names.csv", seats=2, rounds=1))
    visit(page, whole_class.published(tmp_path / "results/league", most_replays=0))
    for typed, found in [("Ann Le", ["a", "b"]), ("Lee, Ann", ["a"])]:
        page.get_by_label("Find a player").first.fill(typed)
        shown = page.locator("#standings-table tbody tr:visible a").all_inner_texts()
        assert sorted(shown) == found


def test_a_players_page_names_those_that_it_is_tied_with(page, built):
    site = built(whole_class.league_of_150)
    row = read_standings(site.parent).standings[70]
    visit(page, site)
    page.get_by_role("link", name=row.id, exact=True).first.click()
    page.get_by_role("link", name=f"{len(row.tied_with)} players").click()
    named = page.locator("section:has(#ties) a").all_inner_texts()
    assert sorted(named) == sorted(row.tied_with) and named


def test_a_season_is_plain_about_who_is_absent_and_who_cannot_start(page, tmp_path):
    files = {f"{id_}.py": player() for id_ in "abcd"}
    files["names.csv"] = "id,name\na,Ann Madeup\nc,Cy Madeup\nd,Di Madeup\n"
    settings = {"roster": "names.csv", "seats": 2, "rounds": 1, "non_starters": "leave_out"}
    run(league_file(tmp_path, files, contestants=["*.py"], **settings))
    (tmp_path / "d.py").unlink()
    run(league_file(tmp_path, {"c.py": "1 / 0"}, contestants=["*.py"], **settings))
    results = tmp_path / "results/league"
    visit(page, whole_class.published(results, most_replays=0), "season.html")
    expect(page.locator("tr", has_text="Cy Madeup")).to_contain_text("left out: it cannot start")
    expect(page.locator("tr", has_text="Di Madeup")).to_contain_text("not entered")
    site = whole_class.published(results, anonymous=True, most_replays=0)
    aliases = (results / "aliases.csv").read_text()
    assert ",a,Ann Madeup" in aliases and ",d,Di Madeup" in aliases
    assert "Madeup" not in (site / "season.html").read_text()


def test_a_season_of_60_nights_forgets_no_run_and_no_player(screen, built):
    visit(screen, built(whole_class.season_of_60), "season.html")
    expect(screen.get_by_role("button", name="Run ")).to_have_count(59)
    for id_, move in [("p00", "not entered"), ("p01", "back"), ("p20", "new")]:
        expect(screen.locator("tbody tr", has_text=id_).locator("td").nth(1)).to_have_text(move)
    screen.get_by_role("button", name="Moved").click()
    moves = screen.locator("tbody td:nth-child(3)").all_inner_texts()
    assert moves[0].startswith("up") and moves[-4].startswith("down") and moves[-1] == "not entered"

    screen.locator("thead button").last.click()
    ranks = screen.locator("tbody td:last-child").all_inner_texts()
    assert ranks == [*map(str, range(1, 21)), ""]
    for _ in range(12):
        screen.keyboard.press("Shift+Tab")
        assert is_uncovered(screen.locator(":focus"))


def test_those_who_left_a_season_keep_their_aliases(built, tmp_path):
    results = shutil.copytree(built(whole_class.season_of_60).parent, tmp_path / "results")
    page = (whole_class.published(results, anonymous=True) / "season.html").read_text()
    alias = (results / "aliases.csv").read_text().splitlines()[-1].removesuffix(",p00,")
    assert alias in page and "p00" not in page


def test_a_private_page_leads_to_the_standings(page, built, tmp_path):
    results = shutil.copytree(built(whole_class.season_of_60).parent, tmp_path / "results")
    main(["report", str(results), "--anonymous", "--to", str(tmp_path / "the #1 site")])
    visit(page, results / "private", "p01.html")
    page.get_by_role("link", name="the standings").click()
    expect(page.locator("#standings-table")).to_be_visible()
    main(["report", str(results), "--anonymous", "--url", "https://example.edu/cs1/index.html"])
    own = (results / "private/p01.html").read_text()
    assert 'href="https://example.edu/cs1/index.html#standings"' in own
