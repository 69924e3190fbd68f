"""Replays, on a phone and on a desktop."""

import shutil
import socket

import pytest
from playwright.sync_api import expect

import sites
from helpers import picker, tiny_game, tiny_league

pytestmark = [pytest.mark.slow, pytest.mark.needs("chromium")]


@pytest.fixture(scope="module")
def blackjack(tmp_path_factory):
    return sites.eventful_blackjack(tmp_path_factory.mktemp("blackjack"))


def address(site, rest=""):
    start = min((site / "replays").iterdir()).stem[:6]
    return f"{(site / 'replay.html').as_uri()}#match={start}{rest}"


def watch(page, site, rest=""):
    page.goto(address(site, rest))
    page.wait_for_selector(".seat")


def test_the_address_follows_the_viewer(screen, blackjack):
    watch(screen, blackjack)
    for key in ["Shift+ArrowRight", *["ArrowRight"] * 7]:
        screen.keyboard.press(key)
    moment, link = screen.inner_text(".stage"), screen.url
    screen.goto("about:blank")
    screen.goto(link)
    screen.wait_for_selector(".seat")
    assert link.endswith("&round=2&step=8") and screen.inner_text(".stage") == moment


def test_naturals_insurance_and_splits_are_explained(screen, blackjack):
    watch(screen, blackjack, "&round=1")
    for words in (
        "a insures for half its bet, which pays 2 to 1",
        "a splits its pair into two hands",
        "a draws the 3 of clubs to its second hand: 11",
        "a loses 2.5: 10 and 11 against 18; insurance cost 0.5",
        "b wins 1.5: Blackjack pays 3 to 2",
    ):
        expect(screen.locator("#events")).to_contain_text(words)
    expect(screen.locator(".seat").first.locator(".hand")).to_have_count(2)


def test_each_expulsion_has_its_own_jump_and_its_whole_reason(screen, blackjack):
    for seat, name in [(3, "c"), (2, "b")]:
        watch(screen, blackjack, f"&expelled={seat}")
        expect(screen.locator("#caption")).to_have_text(f"{name} is expelled (exception).")
    reason = screen.locator("#reason")
    expect(reason).to_contain_text("long end")
    assert reason.evaluate(
        "x => [x.scrollWidth <= x.clientWidth, x.scrollHeight <= x.clientHeight]"
    ) == [True, True]
    screen.locator("#marks button").last.click()
    expect(screen.locator(".seat.active .name")).to_have_text("c")


def test_safe_moves_are_marked(screen, blackjack):
    watch(screen, blackjack, "&round=3")
    screen.keyboard.press("Shift+ArrowRight")
    screen.keyboard.press("ArrowLeft")
    marked = screen.locator("#events li:has(.safe)").all_inner_texts()
    assert "d gave an invalid answer to make_bet, so 1 was played for it. safe move" in marked
    assert "b bets 1. safe move" in marked and not any(x.startswith("a ") for x in marked)


def test_the_controls_do_what_they_say_and_stay_in_reach(screen, blackjack):
    watch(screen, blackjack, "&round=1&step=3")
    screen.get_by_label("Next round").click()
    expect(screen.locator("#round")).to_have_text("Round 2 of 5")
    screen.keyboard.press("Space")  # while that button has the focus
    expect(screen.locator("#play")).to_have_text("Pause")
    expect(screen.locator("#round")).to_have_text("Round 2 of 5")
    screen.get_by_label("Speed").select_option("15")
    expect(screen.locator("#summary li")).to_have_count(
        4, timeout=40_000
    )  # a minute and more at first
    expect(screen.locator("#summary li").last).to_contain_text("1,000 chips, expelled")
    expect(screen.locator("#play")).to_have_text("Play")
    screen.evaluate("scrollTo(0, 5000)")
    expect(screen.locator("#play")).to_be_in_viewport()


def test_a_highlow_round_says_why_it_was_won(screen, built):
    watch(screen, built(sites.highlow), "&round=1")
    expect(screen.locator(".seat")).to_contain_text(
        ["starts", "drone (seat 2)", "(seat 3)", "(seat 4)"]
    )
    expect(screen.locator(".seat")).to_contain_text(["lowest", "highest", "loses 3", "loses 3"])
    expect(screen.locator("#centre")).to_contain_text("pot 6")


def test_an_openspiel_game_shows_its_own_board(screen, built):
    watch(screen, built(sites.tic_tac_toe))
    assert sorted(screen.inner_text("#centre pre")) == sorted("x........\n\n")
    expect(screen.locator("#caption")).to_contain_text(": x(")


@pytest.mark.parametrize("broken", [False, True])
def test_a_plugins_picture_stays_text_and_one_that_fails_costs_no_replay(page, tmp_path, broken):
    markup = "<img src=x onerror=window.ran=1>"
    picture = f"""
        def picture(self, table, round, names):
            x = {markup!r}
            yield Frame(x, {{0: [Text(x), Grid([[x]]), Stack({"x" if broken else 1}, x)], 1: [Cards([x], x)]}})
    """
    game = tiny_game("table.begin_round()\nyield Ask(1, 'pick', {}, OneOf(0), 0)", more=picture)
    watch(
        page, sites.site_of(tiny_league(tmp_path, game, {"a.py": picker("return 0")})), "&round=1"
    )
    shown = page.text_content(".felt")
    assert ("a: pick() -> 0" in shown) == broken and shown.count(markup) == (0 if broken else 6)


@pytest.mark.needs("firefox-esr")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_in_firefox(blackjack, tmp_path):
    from marionette_driver import By, Wait
    from marionette_driver.keys import Keys
    from marionette_driver.marionette import Marionette

    firefox = Marionette(
        bin=shutil.which("firefox-esr"),
        headless=True,
        port=free_port(),
        gecko_log=str(tmp_path / "log"),
    )
    try:
        firefox.start_session()
        firefox.navigate(address(blackjack, "&expelled=2"))

        def text(id_):
            return firefox.find_element(By.ID, id_).text

        Wait(firefox, 20).until(lambda _: text("caption") == "b is expelled (exception).")
        button = firefox.find_element(By.ID, "next-round")
        button.click()
        button.send_keys(Keys.SPACE)
        assert (text("round"), text("play")) == ("Round 4 of 5", "Pause")
        firefox.navigate((blackjack / "index.html").as_uri())
        firefox.find_element(By.CSS_SELECTOR, "input").send_keys("expelled")
        assert text("standings-table-status") == "2 of 4 players found."
    finally:
        firefox.cleanup()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]
