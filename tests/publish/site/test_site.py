"""The web report, in a real browser."""

import csv
import functools
import http.server
import json
import re
import threading

import pytest
from playwright.sync_api import expect

from cutcard import UnfinishedError, load_league, run_league
from cutcard.programs.snapshots import read_tree
from cutcard.store.store import Store
from helpers import DILEMMA, ROOT, cutcard, league_file, player

pytestmark = pytest.mark.slow

HOSTILE = "</script><img src=x onerror=window.ran=1>"
SEED = "a-seed-that-nobody-may-see"
STACKED = "2C 3C 4C 5C 6C 7C"
browser_test = pytest.mark.needs("chromium")


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    hostile = player(
        f"""
        name = {HOSTILE[9:]!r}
        rounds_seen = 0
        def make_bet(self, view):
            print({HOSTILE!r}, "I am zq81723")
            self.rounds_seen += 1
            assert self.rounds_seen < 3, {HOSTILE!r}
            return 1
        """
    ).replace("Mine", "PlayerZq81723")
    files = {
        "zq81723.py": hostile,
        "zq55501.py": player("name = 'Zq Fiftyfive'"),
        "zq77001.py": "import zq77001x",
    }
    contestants = [
        "*.py",
        {"id": "<svg onload=window.ran=1>\"'", "path": "builtin:random"},
        "builtin:basic",
    ]
    settings = {"seats": 4, "rounds": 8, "deals": 2, "scoring": "luck_adjusted", "seed": SEED}
    file = league_file(
        folder,
        files,
        contestants=contestants,
        name=HOSTILE,
        rules={"stacked_decks": [STACKED]},
        **settings,
    )
    cutcard("run", file)
    cutcard("report", file, "--names")
    return folder / "results/league"


def column(page, index):
    return page.locator(f"#standings-table tbody tr:visible > :nth-child({index})")


@browser_test
def test_the_standings_sort_and_filter(page, results):
    page.goto((results / "report/index.html").as_uri())

    def values(index):
        return [float(cell.get_attribute("data-value")) for cell in column(page, index).all()]

    stored = json.loads(cutcard("standings", results, "--format", "json").stdout)["standings"]
    scores = [row["score"] for row in stored]
    assert values(3) == scores
    page.get_by_role("button", name="Rank").click()
    assert values(3) == scores[::-1]
    page.get_by_role("button", name="Raw").press("Enter")
    assert values(5) == sorted((row["raw"] for row in stored), reverse=True)
    expect(page.locator("[aria-sort=descending]")).to_have_text("Raw")
    page.get_by_label("Find a player").fill("FIFTY")
    expect(column(page, 2)).to_contain_text(["zq55501"])
    expect(column(page, 2)).to_have_count(1)


@browser_test
@pytest.mark.parametrize("width", [360, 1200])
def test_every_page_keeps_hostile_text_as_text_and_fits_the_screen(browser, results, width):
    # Without the content policy, so that it is the escaping that is tested.
    page = browser.new_page(viewport={"width": width, "height": 700}, bypass_csp=True)
    texts = []
    replay = next((results / "report/replays").iterdir()).stem
    addresses = [path.as_uri() for path in (results / "report").rglob("*.html")]
    for address in [
        *addresses,
        f"{(results / 'report/replay.html').as_uri()}#match={replay}&round=3",
    ]:
        page.goto(address, wait_until="networkidle")
        assert page.evaluate("[window.ran, document.querySelector('img, [onload]')]") == [
            None,
            None,
        ]
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        texts.append(page.inner_text("body"))
    page.close()
    assert all(HOSTILE in text for text in texts)
    assert any(f"AssertionError: {HOSTILE}" in text and "I am zq81723" in text for text in texts)


def step_to_the_end(page, folder, match):
    with Store(folder) as store:
        terms, result = store.match(match)
    page.wait_for_selector(".seat")
    steps = 0
    while page.get_attribute("#viewer", "data-ended") != "true":
        page.keyboard.press("ArrowRight")
        steps += 1
    shown = [
        float(text.replace(",", "").replace("\u2212", "-"))
        for text in page.locator(".seat .chips").all_inner_texts()
    ]
    assert steps >= terms.setup.rounds - 1 and shown == [
        terms.setup.chips + seat.score for seat in result.seats
    ]


@browser_test
def test_blackjack_steps_to_its_stored_chips_and_marks_the_expulsion(page, results):
    page.goto((results / "report/index.html").as_uri())
    page.locator("#standings-table").get_by_role("link", name="zq81723").click()
    expect(page.locator(".plot polyline")).to_have_count(4)
    page.locator("[aria-labelledby=faults] a").click()
    expect(page.locator("#round")).to_have_text("Round 3 of 8")
    expect(page.locator("#caption")).to_have_text("zq81723 is expelled (exception).")
    expect(page.locator("#events")).to_contain_text(HOSTILE)

    page.get_by_label("Next round").click()
    page.keyboard.press("Shift+ArrowRight")
    assert page.url.endswith("&round=5&step=1")
    page.locator("#marks button", has_text="zq81723").click()
    expect(page.locator("#round")).to_have_text("Round 3 of 8")
    page.keyboard.press("Home")
    step_to_the_end(page, results, page.url.split("match=")[1].split("&")[0])


@browser_test
@pytest.mark.parametrize("game", ["highlow", "dilemma"])
def test_other_games_step_to_their_stored_chips_from_a_web_folder(page, tmp_path, game):
    file = ROOT / "configs/dilemma/league.yaml"
    if game == "highlow":
        file = league_file(
            tmp_path, game=game, contestants=["builtin:random", "builtin:counter"], chips=20
        )
    cutcard("run", file, "--out", tmp_path / "out")
    cutcard("report", tmp_path / "out", "--to", tmp_path / "www/league")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "www")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{server.server_port}/league/")
        page.locator("a.id").first.click()
        step_to_the_end(page, tmp_path / "out", page.url.split("match=")[1].split("&")[0])
        expect(page.locator(".stage")).to_contain_text(
            "is dealt the" if game == "highlow" else "choose(rounds_left=1)"
        )
        page.get_by_role("button", name="Play").click()
        expect(page.locator("#round")).to_have_text(re.compile("Round [1-3] of"))
        server.shutdown()


def everything_in(folder):
    return "\n".join(f"{name}\n{data.decode()}" for name, data in read_tree(folder).items())


def test_an_anonymous_report_holds_no_id_and_no_report_holds_the_seed(results, tmp_path):
    cutcard("report", results, "--to", tmp_path, "--names")
    named = everything_in(tmp_path)
    cutcard("report", results, "--to", tmp_path)  # over the one that has names
    anonymous = everything_in(tmp_path)
    assert "zq81723" in named and "zq" not in anonymous.lower() and "svg onload" not in anonymous

    with Store(results) as store:
        deals = [store.match(match)[1].deal for match in store.played()]
    for secret in (
        SEED,
        STACKED,
        str(results.parent),
        (results / "aliases.key").read_text(),
        *deals,
    ):
        assert secret not in named and secret not in anonymous

    aliases = {
        row["id"]: row["alias"]
        for row in csv.DictReader((results / "aliases.csv").read_text().splitlines())
    }
    assert aliases["basic"] == "basic" and aliases["zq81723"] in anonymous
    cutcard("report", results, "--to", tmp_path, "--anonymous")
    assert everything_in(tmp_path) == anonymous
    (results / "aliases.key").unlink()
    cutcard("report", results, "--to", tmp_path, "--anonymous")
    assert aliases["zq81723"] not in everything_in(tmp_path)


def test_the_order_of_an_anonymous_reports_matches_is_not_the_classs(tmp_path):
    file = league_file(
        tmp_path,
        {f"s{n:02}.py": player() for n in range(12)},
        contestants=["*.py"],
        schedule="gauntlet",
    )
    cutcard("run", file)
    cutcard("report", file, "--anonymous")
    results = tmp_path / "results/league"
    replays = (results / "report/index.html").read_text().partition('id="replays"')[2]
    places = [
        replays.index(row["alias"])
        for row in csv.DictReader((results / "aliases.csv").read_text().splitlines())
    ]
    assert places != sorted(places)


def test_the_cap_on_replays_is_stated_and_adjustable(results, tmp_path):
    cutcard("report", results, "--to", tmp_path, "--replays", 3)
    assert len(list((tmp_path / "replays").iterdir())) == 3
    assert "includes 3 of the 40 matches" in (tmp_path / "index.html").read_text()


def test_a_report_replaces_nobody_elses_files(results, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert (
        "not from a cutcard report" in cutcard("report", results, "--to", tmp_path, status=2).stderr
    )
    assert "the seed" in cutcard("report", results, "--to", results.parent, status=2).stderr


@pytest.mark.parametrize(
    ("odds", "words"), [("1", "No matches yet"), ("0.5", "This league is unfinished")]
)
def test_an_empty_or_unfinished_league_says_so(tmp_path, odds, words):
    failing = f"assert table.shuffled(range(100))[0] >= 100 * {odds}\n        payoffs = {{"
    plugin = DILEMMA.replace("payoffs = {", failing)
    players = ["builtin:defector", "builtin:tit_for_tat"]
    file = league_file(
        tmp_path, {"d.py": plugin}, plugins=["d.py"], game="dilemma", contestants=players, deals=8
    )
    with pytest.raises(UnfinishedError):
        run_league(load_league(file))
    cutcard("report", file)
    assert all(
        words in page.read_text() for page in (tmp_path / "results/league/report").rglob("*.html")
    )
