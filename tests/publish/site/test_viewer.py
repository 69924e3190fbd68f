"""A report's replays, on a phone, a desktop and a projector."""

import itertools

import pytest
from playwright.sync_api import expect

import sites
from helpers import league_file, picker, tiny_game, tiny_league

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
        "a stands on its first hand",
        "a loses 2.5: its first hand loses 1 (10 against 18); its second hand loses 1 (11 against 18); insurance cost 0.5",
        "b wins 1.5: Blackjack pays 3 to 2",
    ):
        expect(screen.locator("#events")).to_contain_text(words)
    expect(screen.locator(".seat").first.locator(".hand")).to_contain_text(
        ["first hand: 10, loses 1", "second hand: 11, loses 1"]
    )


def test_each_expulsion_has_its_own_jump_and_its_whole_reason(screen, blackjack):
    for seat, name in [(3, "c"), (2, "b")]:
        watch(screen, blackjack, f"&expelled={seat}")
        expect(screen.locator("#caption")).to_have_text(f"{name} is expelled (exception).")
    expect(screen.locator("#note")).to_contain_text(
        "It forfeits the match. Its score is \u22121,000"
    )
    reason = screen.locator("#reason")
    screen.locator("#why").evaluate("x => x.open = true")
    expect(reason).to_contain_text("long end")
    assert reason.evaluate("x => x.scrollWidth <= x.clientWidth")
    screen.locator("#marks .bad").last.click()
    expect(screen.locator(".seat.active .name")).to_have_text("c")


def test_safe_moves_are_marked(screen, blackjack):
    watch(screen, blackjack, "&round=3")
    screen.keyboard.press("Shift+ArrowRight")
    screen.keyboard.press("ArrowLeft")
    marked = screen.locator("#events li:has(.safe)").all_inner_texts()
    slip = "d gave an invalid answer when asked for its bet, so 1 was played for it. substituted"
    assert any(x.startswith(slip) and "answered -1" in x for x in marked)
    assert "b bets 1. safe move" in marked and not any(x.startswith("a ") for x in marked)


def test_the_controls_do_what_they_say_and_stay_in_reach(screen, blackjack):
    watch(screen, blackjack, "&round=1&step=3")
    screen.get_by_label("Next round").click()
    expect(screen.locator("#round")).to_have_text("Round 2 of 5")
    screen.keyboard.press("Space")  # while that button has the focus
    expect(screen.locator("#round")).to_have_text("Round 3 of 5")
    expect(screen.locator("#play")).to_have_text("Play")
    screen.locator("h1").click()
    screen.keyboard.press("Space")
    expect(screen.locator("#play")).to_have_text("Pause")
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


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("&round=6", "This match has no round 6. It has 5 rounds, and here is its start."),
        ("&round=<b>", "This match has no round <b>."),
        ("&round=2&step=900", "This round has no step 900."),
        ("&expelled=1", "Nobody is expelled from seat 1"),
    ],
)
def test_a_link_that_leads_nowhere_says_so(page, blackjack, rest, message):
    watch(page, blackjack, rest)
    expect(page.locator("#message")).to_contain_text(message)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#message")).to_be_hidden()


@pytest.mark.parametrize("size", [(1024, 768), (1280, 720), (1920, 1080)], ids=str)
def test_a_projector_shows_every_seat_at_every_step(page, blackjack, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    watch(page, blackjack)
    page.get_by_role("button", name="Projector").click()
    page.keyboard.press("Space")
    expect(page.locator("#play")).to_have_text("Pause")
    assert page.url.endswith("&view=projector")
    page.reload()
    expect(page.locator("header")).to_be_hidden()
    page.wait_for_selector(".seat")
    lowest = page.evaluate("""() => timeline.moments.map(() => {
        document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "PageDown", bubbles: true}));
        return document.getElementById("seats").lastChild.getBoundingClientRect().bottom;
    })""")
    expect(page.locator("#summary")).to_be_in_viewport(ratio=1)
    assert max(lowest) <= size[1]


def test_a_projectors_text_grows_with_the_screen_and_with_zoom(page, blackjack):
    def text_size(width, height):
        page.set_viewport_size({"width": width, "height": height})
        page.keyboard.press("Home")
        return page.locator("#caption").evaluate("x => parseFloat(getComputedStyle(x).fontSize)")

    watch(page, blackjack, "&view=projector")
    large, small = text_size(1920, 1080), text_size(1280, 720)
    # At a zoom of 150%, the large screen has as many of the page's pixels as the small one.
    assert 32 < large < small * 1.5 and small < large
    page.keyboard.press("PageDown")
    page.keyboard.press("PageDown")
    page.keyboard.press("PageUp")
    assert page.url.endswith("&round=1&step=2&view=projector")
    page.keyboard.press("Escape")
    expect(page.locator("header")).to_be_visible()


def test_the_slider_moves_through_a_game_of_one_round(screen, built):
    watch(screen, built(sites.tic_tac_toe))
    expect(screen.locator("#caption")).to_have_text("The opening position.")
    expect(screen.locator(".board .piece")).to_have_count(0)
    screen.locator("#slider").fill("3")
    expect(screen.locator(".board .piece")).to_have_count(3)
    expect(screen.locator(".board .marked")).to_have_text("X")


@pytest.mark.parametrize("flags", [(), ("--anonymous",)], ids=["named", "anonymous"])
def test_a_substitution_has_its_cause_but_only_a_named_report_has_its_details(page, built, flags):
    watch(page, built(slipping, *flags), "&round=1")
    said = page.locator("#events .bad")
    expect(said).to_contain_text(
        [
            "ran out of time in pick, so 0 was played for it. substituted",
            "raised an exception in pick, so 0 was played for it.",
            "gave an invalid answer in pick, so 0 was played for it.",
            "raised an exception in pick",
        ]
    )
    assert ("PRIVATE" in said.nth(1).inner_text()) == (not flags)
    for step in (1, 3):
        page.get_by_role("button", name="has 4 moves substituted").click()
        assert page.url.endswith(f"&step={step}")


def slipping(folder, *flags):
    game = tiny_game(
        "table.begin_round()\nfor n in range(4): yield Ask(1, 'pick', {'n': n}, OneOf(0), 0)"
    )
    code = "while view.n == 0: pass\nif view.n % 2: raise KeyError('PRIVATE')\nreturn 7"
    rules = dict.fromkeys(["on_timeout", "on_exception", "on_invalid_move"], "substitute")
    file = tiny_league(folder, game, {"a.py": picker(code)}, limits={"move": 0.1}, **rules)
    return sites.site_of(file, *flags)


@pytest.mark.parametrize("broken", [False, True])
def test_a_plugins_picture_stays_text_and_one_that_fails_costs_no_replay(page, tmp_path, broken):
    markup = "<img src=x onerror=window.ran=1>"
    picture = f"""
        def picture(self, table, round, names):
            x = {markup!r}
            yield Frame(x, {{0: [Text(x), Grid([[x]], labels=([x], [x])), Stack({"x" if broken else 1}, x)], 1: [Cards([x], x)]}})
    """
    game = tiny_game("table.begin_round()\nyield Ask(1, 'pick', {}, OneOf(0), 0)", more=picture)
    watch(
        page, sites.site_of(tiny_league(tmp_path, game, {"a.py": picker("return 0")})), "&round=1"
    )
    shown = page.text_content(".felt")
    assert ("a: pick() -> 0" in shown) == broken and shown.count(markup) == (0 if broken else 8)


@pytest.mark.needs("firefox-esr")
def test_in_firefox(firefox, blackjack):
    from marionette_driver import By, Wait
    from marionette_driver.keys import Keys

    def text(id_):
        return firefox.find_element(By.ID, id_).text

    firefox.switch_to_frame()
    firefox.navigate(address(blackjack, "&expelled=2"))
    Wait(firefox, 20).until(lambda _: text("caption") == "b is expelled (exception).")
    button = firefox.find_element(By.ID, "next-round")
    button.click()
    button.send_keys(Keys.SPACE)
    assert (text("round"), text("play")) == ("Round 5 of 5", "Play")
    firefox.find_element(By.ID, "projector").click()
    firefox.get_active_element().send_keys(Keys.SPACE)
    assert text("play") == "Pause" and firefox.get_url().endswith("&view=projector")
    firefox.navigate((blackjack / "index.html").as_uri())
    firefox.find_element(By.CSS_SELECTOR, "input").send_keys("expelled")
    assert text("standings-table-status") == "2 of 4 players found."


def test_a_phone_has_buttons_that_a_thumb_can_press(look, built, blackjack):
    for site, width in itertools.product([built(sites.tic_tac_toe), blackjack], [360, 375, 430]):
        boxes = look(address(site), width, 667, ".seat")("""
            const shown = [...document.querySelectorAll(".controls button")].filter(x => x.offsetWidth);
            return shown.map(x => x.getBoundingClientRect().toJSON());
        """)
        assert len(boxes) >= 5 and min(min(x["width"], x["height"]) for x in boxes) >= 40
        assert all(a["right"] <= b["left"] for a, b in itertools.pairwise(boxes))


IN_SIGHT = """
    const inSight = (selector) => [...document.querySelectorAll(selector)].every((each) => {
        const { top, bottom } = each.getBoundingClientRect();
        return top >= 0 && bottom <= innerHeight + 1;
    });
"""


def test_a_phone_keeps_the_seat_that_plays_in_sight_at_a_full_table(look, built):
    steps = look(address(built(six_seats)), 375, 667, ".seat")(f"""{IN_SIGHT}
        return [...Array(80)].map(() => {{
            document.getElementById("forward").click();
            return [document.querySelector(".seat.active .name")?.textContent, inSight(".seat.active, #caption")];
        }});
    """)
    assert len({name for name, _ in steps if name}) == 6 and all(seen for _, seen in steps)


def six_seats(folder):
    players = [{"id": f"p{n}", "path": "builtin:basic"} for n in range(6)]
    return sites.site_of(league_file(folder, contestants=players, rotation="none"))


@pytest.mark.parametrize("view", ["", "&view=projector"])
def test_a_long_traceback_folds_and_leaves_the_board_in_sight(look, built, view):
    run = look(address(built(deep_crash), f"&expelled=1{view}"), 1280, 720, ".seat")
    seen = f"""{IN_SIGHT}
        const size = parseFloat(getComputedStyle(document.getElementById("caption")).fontSize);
        return [inSight(".board, #caption, #why summary"), size >= 16, document.getElementById("why").open];
    """
    assert run(seen) == [True, True, False]
    run("document.querySelector('#why summary').click()")
    assert run(seen) == [True, True, True]
    assert "KeyError: 'deep'" in run("return document.getElementById('reason').innerText")


def deep_crash(folder):
    chain = "".join(f"def f{n}():\n    f{n + 1}()\n" for n in range(30))
    source = (
        f"from cutcard.sdk import OpenSpielPlayer\n{chain}def f30():\n    raise KeyError('deep')\n"
    )
    source += "class Mine(OpenSpielPlayer):\n    def step(self, view):\n        f0()\n"
    settings = {"game": "openspiel:tic_tac_toe", "rounds": 1, "rotation": "none"}
    players = ["a.py", "builtin:random"]
    return sites.site_of(league_file(folder, {"a.py": source}, contestants=players, **settings))
