"""The standings and the pages beside them, on a phone and on a desktop."""

import csv

import pytest
from playwright.sync_api import expect

import sites
from cutcard.programs.snapshots import read_tree
from helpers import cutcard, league_file, player

pytestmark = [pytest.mark.slow, pytest.mark.needs("chromium")]


@pytest.fixture(scope="module")
def big_class(tmp_path_factory):
    return sites.big_class(tmp_path_factory.mktemp("class"))


def open_page(page, site, name="index.html"):
    page.goto((site / name).as_uri())


def cut_off(page):
    """What must be scrolled sideways to be read. Only grids may be."""
    return page.evaluate(
        """[document.documentElement, ...document.querySelectorAll(".scroll:not(:has(.grid)), pre")]
        .filter((each) => each.scrollWidth > each.clientWidth + 1).map((each) => each.innerText)"""
    )


def test_names_stay_while_the_grid_scrolls(screen, big_class):
    open_page(screen, big_class)
    grid = screen.get_by_role("region", name="Head to head table")
    before = grid.locator("tbody th").first.bounding_box()["x"]
    assert grid.evaluate("each => { each.scrollLeft = 300; return each.scrollLeft }") == 300
    assert grid.locator("tbody th").first.bounding_box()["x"] == before
    expect(screen.locator("[aria-labelledby=pairs] .key")).to_have_text(["ahead", "behind"])


def test_every_column_sorts_and_nothing_is_cut_off(screen, big_class):
    open_page(screen, big_class)
    if screen.viewport_size["width"] < 500:
        screen.get_by_label("Sort by").select_option("Expelled")
    else:
        screen.get_by_role("button", name="Expelled").click()
    first = screen.locator("#standings-table tbody a").first
    expect(first).to_have_text("s23")
    assert cut_off(screen) == []
    first.click()
    expect(screen.locator("[aria-labelledby=faults] pre")).to_contain_text("line two long")
    assert cut_off(screen) == []


def test_an_expulsion_is_on_the_players_chart_and_does_not_flatten_the_others(screen, big_class):
    open_page(screen, big_class)
    widths = screen.locator("#standings-table .range").evaluate_all(
        "all => all.map((x) => x.getAttribute('x2').slice(0, -1) - x.getAttribute('x1').slice(0, -1))"
    )
    assert sorted(widths)[len(widths) // 2] > 10  # in percent of the scale
    expect(screen.locator("#standings-table thead")).to_contain_text("chips a match")
    expect(screen.locator(".tie").first).to_contain_text("too close to call: rank")

    screen.locator("#standings-table").get_by_role("link", name="s23").click()
    chart = screen.locator("[aria-labelledby=chips]")
    expect(chart).to_contain_text("in 4 of its 18 matches")
    expect(chart.locator("li").first).to_contain_text("-1,000 ● expelled in round 3")
    assert chart.locator(".forfeit").count() >= 1


@pytest.mark.parametrize(("typed", "found"), [("angstrom, ZOE", "s00"), ("lukasz", "s01")])
def test_the_filter_knows_roster_names(screen, big_class, typed, found):
    open_page(screen, big_class)
    screen.get_by_label("Find a player").fill(typed)
    expect(screen.locator("#standings-table tbody tr:visible a")).to_have_text([found])


def test_matches_can_be_searched_and_lead_to_their_expulsions(screen, big_class):
    open_page(screen, big_class)
    screen.get_by_label("Find a match").fill("s23 expelled")
    expect(screen.locator("#replays-table tbody tr:visible")).to_have_count(3)
    screen.locator("#replays-table tr:visible").get_by_role("link", name="expelled").last.click()
    expect(screen.locator("#caption")).to_have_text("s23 is expelled (exception).")


def test_a_gauntlet_compares_students_and_can_keep_the_strategy_back(screen, built):
    open_page(screen, built(sites.gauntlet))
    expect(screen.locator("table.grid td.ahead")).to_have_count(2)
    expect(screen.locator("#standings-table thead")).to_contain_text("luck-adjusted chips")
    screen.locator("#standings-table").get_by_role("link", name="twin").click()
    expect(screen.locator("#gaps-table tbody tr")).to_contain_text(["too close", "clearly ahead"])
    screen.locator("#gaps-table").get_by_role("link", name="drone").click()
    expect(screen.locator("h1")).to_have_text("drone")
    assert screen.locator("#mistakes").count() == 0 and cut_off(screen) == []


@pytest.mark.parametrize(("schedule", "link"), [("knockout", "Bracket"), ("swiss", "Stages")])
def test_a_contest_shows_its_stages_with_their_replays(screen, built, schedule, link):
    open_page(screen, built(sites.connect_four, schedule))
    screen.get_by_role("navigation").get_by_role("link", name=link).click()
    titles = ["Quarter-finals", "Semi-finals", "Final"]
    expect(screen.locator("h2")).to_contain_text(titles if link == "Bracket" else ["Stage"] * 3)
    assert cut_off(screen) == []
    last = screen.locator(".table").last
    players = last.locator("a bdi").all_inner_texts()
    last.get_by_label("Replay 1").dispatch_event("click")  # many are folded away
    expect(screen.locator(".board .cell")).to_have_count(42)
    assert sorted(screen.locator(".seat .name").all_inner_texts()) == sorted(players)


def test_ratings_and_a_season(screen, built):
    open_page(screen, built(sites.season))
    expect(screen.locator("#standings-table thead")).to_contain_text("Elo")
    expect(screen.locator("#standings-table tbody tr").last).to_contain_text("won ")
    assert cut_off(screen) == []
    screen.get_by_role("link", name="Season").click()
    expect(screen.locator("thead button")).to_have_text(
        ["Player", "Now", "Moved", "Run 2", "Run 1"]
    )
    screen.locator("a.id").first.click()
    expect(screen.locator(".board")).to_be_visible()


def test_nicknames_give_nobody_away_and_each_student_has_a_private_page(tmp_path):
    chosen = {
        "s00": "Team ANGSTROM",
        "s01": "I am not Sample Person",
        "s02": "Night Owl",
        "s03": "xS03x",
        "s04": "Twin",
        "s05": "twin!",
        "s06": "Basic",
        "s07": "<b>Shark</b>",
    }
    crash = "\ndef make_bet(self, view):\n    print('my secret log')\n    1 / 0"
    files = {
        f"{id_}.py": player(f"name = {name!r}" + crash * (id_ == "s02"))
        for id_, name in chosen.items()
    }
    settings = {"contestants": ["*.py", "builtin:basic"], "schedule": "gauntlet", "roster": "n.csv"}
    site = sites.site_of(
        league_file(tmp_path, files | {"n.csv": sites.NAMES}, **settings), "--nicknames"
    )
    rows = csv.DictReader((site.parent / "aliases.csv").read_text().splitlines())
    shown = {row["id"]: row["alias"] for row in rows}
    assert [id_ for id_ in chosen if shown[id_] == chosen[id_]] == ["s02", "s07"]
    public = b"".join(read_tree(site).values()).decode().lower()
    assert "night owl" in public and "<b>shark" not in (site / "index.html").read_text().lower()
    assert not any(x in public for x in ("s02", "angstrom", "person", "secret log", "zerodivision"))

    own = (site.parent / "private/s02.html").read_text()
    assert all(x in own for x in ("Night Owl", "my secret log", "ZeroDivisionError"))
    assert shown["s00"] in (site.parent / "private/s00.html").read_text() and "s00" not in own
    said = cutcard("report", site.parent, "--to", site.parent / "private", status=2).stderr
    assert "private results" in said
