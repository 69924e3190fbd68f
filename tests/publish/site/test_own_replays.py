"""The pages that `play` and `compare` write, and the boards on them."""

import re

import pytest
from playwright.sync_api import expect

from cutcard.core.text import Notes
from cutcard.publish.site.own_page import write_replays
from engines import agent, hosted, hosted_league
from helpers import ROOT, betting, cutcard, picker, tiny_game, tiny_league, write

CROSSING = ROOT / "configs/crossing/league.yaml"
PHONE, PROJECTOR = {"width": 360, "height": 640}, {"width": 1920, "height": 1080}
RED, YELLOW, BLUE = "rgb(224, 57, 47)", "rgb(255, 207, 51)", "rgb(36, 104, 214)"
BLACK, WHITE = "rgb(25, 25, 25)", "rgb(250, 250, 250)"
MARKUP = "</script><img src=x onerror=window.ran=1><!--"

pytestmark = pytest.mark.slow
in_a_browser = pytest.mark.needs("chromium")


def watch(page, file, rest=""):
    page.goto("about:blank")
    page.goto(f"{file.as_uri()}#{rest}")
    page.wait_for_selector(".seat")


def page_of(arena, folder):
    write_replays(
        folder / "page.html", arena.league, [("", arena.result)], "", Notes(pytest.fail), {}
    )
    return folder / "page.html"


def colours(page, where):
    """Of the pieces there, as they are painted."""
    pieces = page.locator(f"{where} :is(.disc, .chessman, .sign)")
    return pieces.evaluate_all("all => all.map(x => getComputedStyle(x).fill)")


def assert_all_in_sight(page, file, step):
    for size, view in [(PHONE, ""), (PROJECTOR, "&view=projector")]:
        page.set_viewport_size(size)
        watch(page, file, f"step={step}{view}")
        for each in page.locator(".board, .seat, #caption").all():
            expect(each).to_be_in_viewport(ratio=0.99)
        assert page.locator(".board").bounding_box()["width"] > size["width"] / 2
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]


@in_a_browser
@pytest.mark.parametrize(
    ("name", "rules", "cells", "sides"),
    [
        ("tic_tac_toe", {}, 9, [RED, BLUE]),
        ("connect_four", {}, 42, [RED, YELLOW]),
        ("othello", {}, 64, [BLACK, WHITE]),
        ("hex", {"board_size": 5}, 25, [RED, BLUE]),
        ("breakthrough", {}, 64, [BLACK, WHITE]),
        ("go", {"board_size": 9}, 81, [BLACK, WHITE]),
        ("chess", {}, 64, [BLACK, WHITE]),
        ("2048", {}, 16, []),
    ],
)
def test_a_board_shows_whose_move_was_last(page, arena, tmp_path, name, rules, cells, sides):
    arena.play("builtin:random", game=f"openspiel:{name}", rounds=1, rules=rules)
    file = page_of(arena, tmp_path)
    assert_all_in_sight(page, file, 3)
    expect(page.locator(".board .cell")).to_have_count(cells)
    expect(page.locator(".marked .piece")).to_have_count(1)
    assert colours(page, ".seat") == sides
    assert colours(page, ".marked") == colours(page, ".seat.active")


@in_a_browser
@pytest.mark.parametrize(
    ("rows", "painted"),
    [
        (["OX"], [YELLOW, RED]),
        (["BR"], [BLUE, RED]),
        (["BW"], [BLACK, WHITE]),
        (["21"], [YELLOW, RED]),
    ],
)
def test_colours_do_not_depend_on_where_a_replay_is_opened(page, arena, tmp_path, rows, painted):
    picture = f"""
        def picture(self, table, round, names):
            for rows in ({[rows[0][0] + "."]}, {rows}, {["." + rows[0][1]]}):
                yield Frame("", {{0: [Grid(rows)]}})
    """
    write(arena.folder, {"tiny.py": tiny_game("table.begin_round()\nyield from ()", more=picture)})
    arena.play(picker("pass"), game="tiny", plugins=["tiny.py"], rounds=1)
    file = page_of(arena, tmp_path)
    for step, expected in enumerate([painted[:1], painted, painted[1:]], 1):
        watch(page, file, f"round=1&step={step}")
        assert colours(page, ".board") == expected


@in_a_browser
def test_a_hosted_game_shows_who_moved_what(page, tmp_path):
    file = tmp_path / "page.html"
    said = cutcard("play", CROSSING, "hasty", "builtin:careful", "--seed", 1, "--html", file).stdout
    assert said.count("[R]") > 1 and said.count("[B]") > 1
    assert_all_in_sight(page, file, 3)
    expect(page.locator("#events li")).to_have_text(
        [
            "The opening position.",
            *(re.compile(rf"{x} plays \(start=") for x in ("hasty", "careful")),
        ]
    )
    expect(page.locator(".marked")).to_have_text(["", "B"])
    assert colours(page, ".seat") == [RED, BLUE]
    page.keyboard.press("End")
    winner = page.inner_text("#summary li[value='1'] bdi")
    expect(page.locator(".over")).to_have_text(f"The match is over. {winner} wins.")


@in_a_browser
def test_a_hosted_games_substitutions_and_walkovers_are_explained(page, tmp_path):
    run = """
        try: seats[0].call('agent:Agent').move(0)
        except NoAnswer: table.show(Grid(['x'], style='tiles', labels=('a', '1')))
        seats[0].expel('No.')
    """
    students = {"a.py": agent(f"raise KeyError({MARKUP!r})"), "b.py": agent("pass")}
    league = hosted_league(tmp_path, hosted(run), students, on_exception="substitute", rounds=2)
    cutcard("play", league, "a", "b", "--html", tmp_path / "page.html")
    watch(page, tmp_path / "page.html")
    expect(page.locator("#caption")).to_contain_text(
        "a raised an exception in move, so the game went on without its answer."
    )
    expect(page.locator("#reason")).to_contain_text(MARKUP)
    page.keyboard.press("PageDown")
    expect(page.locator(".board .label")).to_have_text(["a", "1"])
    page.keyboard.press("End")
    expect(page.locator("#caption")).to_contain_text("a walkover for b, since a was expelled.")
    expect(page.locator("#round")).to_have_text("Round 2 of 2")


@in_a_browser
def test_a_comparison_opens_at_its_fault_and_has_a_menu_of_matches(page, tmp_path):
    game = tiny_game("table.begin_round()\ntable.pay(1, (yield Ask(1, 'pick', {}, OneOf(0), 0)))")
    league = tiny_league(tmp_path, game, {"a.py": picker("return 0"), "b.py": picker("1 / 0")})
    file = tmp_path / "page.html"
    cutcard("compare", league, "a", "b", "--jobs", 1, "--html", file, status=1)
    watch(page, file)
    expect(page.locator(".lead")).to_contain_text("No verdict: b made a fault (exception)")
    expect(page.locator("#reason")).to_contain_text("ZeroDivisionError")
    page.get_by_label("Match").select_option(label="Deal 1: a 0")
    expect(page.locator(".seat .name")).to_have_text("a")
    page.reload()
    expect(page.locator("#matches :checked")).to_have_text("Deal 1: a 0")


@in_a_browser
@pytest.mark.parametrize("is_hosted", [False, True])
def test_each_print_is_beside_its_move(page, tmp_path, is_hosted):
    code = "if {n} % 2: print('thinking of', {n}, " + repr(MARKUP) + ")\nreturn {n}"
    if is_hosted:
        run = "a = seats[0].call('agent:Agent')\nreturn [sum(a.move(n) for n in range(4))]"
        students = {"a.py": agent(code.format(n="given[0]"))}
        league = hosted_league(tmp_path, hosted(run, 1, "worst = 0"), students)
    else:
        play = "table.begin_round()\nfor n in range(4): yield Ask(1, 'pick', {'n': n}, OneOf(n), n)"
        league = tiny_league(tmp_path, tiny_game(play), {"a.py": picker(code.format(n="view.n"))})
    said = cutcard("play", league, "a", "--html", tmp_path / "page.html").stdout
    order = re.findall(r"-> (\d)$|(thinking of \d)", said, re.MULTILINE)
    assert [*map("".join, order)] == ["0", "1", "thinking of 1", "2", "3", "thinking of 3"]
    watch(page, tmp_path / "page.html", "round=1")
    printing = page.locator("#events li:has(.printed)")
    expect(printing).to_have_text([re.compile(f"-> {n}a printed\\sthinking of {n}") for n in "13"])
    expect(page.locator("#printed")).to_contain_text(f"thinking of 3 {MARKUP}")
    assert page.locator("#events li").count() >= 4


@in_a_browser
def test_feedback_quotes_only_the_last_few_prints(page, tmp_path):
    play = "table.begin_round()\nyield Ask(1, 'pick', {}, OneOf(0), 0)"
    student = picker("for n in range(300): print('<b>line', n)\n1 / 0")
    grading = {"criteria": [{"name": "No faults", "points": 10, "test": "no_faults"}]}
    league = tiny_league(tmp_path, tiny_game(play), {"a.py": student}, grading=grading, deals=2)
    cutcard("grade", league)
    page.goto((tmp_path / "results/league/feedback/a.txt").as_uri())
    assert re.findall(r"<b>line (\d+)", page.inner_text("body")) == [*map(str, range(288, 300))]


@in_a_browser
def test_the_template_of_a_new_game_draws_its_stones(page, tmp_path):
    league, file = ROOT / "configs/new_game/league.yaml", tmp_path / "page.html"
    cutcard("play", league, "builtin:perfect", "builtin:random", "--html", file)
    watch(page, file)
    left = int(re.search(r"leaves (\d+)", page.inner_text("#caption"))[1])
    expect(page.locator(".board .piece")).to_have_count(left)
    page.keyboard.press("End")
    expect(page.locator(".board .piece")).to_have_count(0)


@in_a_browser
def test_a_game_that_is_scored_as_it_goes_shows_the_score(page, arena, tmp_path):
    arena.play("builtin:random", game="openspiel:othello", rounds=1)
    watch(page, page_of(arena, tmp_path), "step=2")
    expect(page.locator(".seat .stake")).to_have_text(["discs 4", "discs 1"])
    assert "points" not in page.inner_text("#seats")
    arena.play("builtin:random", game="openspiel:2048", rounds=1)
    watch(page, page_of(arena, tmp_path), "step=40")
    score = int(page.inner_text(".seat .stake").removeprefix("score "))
    assert 0 < score < arena.result.seats[0].score


@in_a_browser
@pytest.mark.parametrize("game", ["blackjack", "highlow", "openspiel:2048"])
def test_an_expelled_seat_is_not_said_to_win_or_lose_anything(page, arena, tmp_path, game):
    base, question = {
        "blackjack": ("BlackjackPlayer", "do_surrender"),
        "highlow": ("HighLowPlayer", "make_bid"),
    }.get(game, ("OpenSpielPlayer", "step"))
    source = f"from cutcard.sdk import *\nclass Mine({base}):\n    def {question}(*_): 1 / 0\n"
    arena.play(source, game=game, rounds=1)
    watch(page, page_of(arena, tmp_path))
    page.keyboard.press("End")
    seat = page.locator(".seat:has(.expelled)")
    name, events = seat.locator(".name").inner_text(), page.inner_text("#events")
    assert f"{name} is expelled" in events
    assert not re.search(rf"(?m)^{name} (wins|loses|gets|breaks even)", events)
    assert not re.search("wins|loses|gets|breaks even", seat.inner_text())


def test_a_long_comparison_says_how_much_of_it_the_page_has(tmp_path):
    game = tiny_game("table.begin_round()\ntable.pay(1, table.random((yield Ask(1, 'pick', {}, OneOf(0, 1), 0))))")  # fmt: skip
    league = tiny_league(tmp_path, game, {"a.py": picker("return 0"), "b.py": picker("return 1")})
    file = tmp_path / "page.html"
    cutcard(
        "compare", league, "a", "b", "--jobs", 1, "--max-deals", 21, "--seed", 1, "--html", file
    )
    page = file.read_text()
    assert "has 40 of the 42 matches" in page and page.count('type="application/json"') == 40


def test_the_terminal_shows_the_board_after_each_move():
    league = ROOT / "configs/connect_four/league.yaml"
    said = cutcard("play", league, "builtin:depth1", "builtin:random", "--boards").stdout
    moves = said.count(" plays column ") + said.count(" is drawn at random ")
    assert "seat 1: depth1, as X" in said and "The opening position." in said and moves >= 7
    assert said.count("0  1  2  3  4  5  6") == moves + 2  # with the opening, and the winning line


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--html", "mine.py"], "--html would overwrite mine.py"),
        (["--html", "."], "--html takes a file"),
        (["--html", "x.html", "--rounds", "120001"], "--html can show 120,000 rounds"),
        (["human", "--boards"], "with `human`, use --html"),
    ],
)
def test_what_cannot_be_shown_is_refused_before_play(tmp_path, flags, message):
    write(tmp_path, {"mine.py": betting("pass")})
    done = cutcard("play", "blackjack", "builtin:basic", *flags, cwd=tmp_path, status=2)
    assert message in done.stderr and not done.stdout
    assert [x.read_text() for x in tmp_path.iterdir()] == [betting("pass")]


def test_a_hosted_games_bad_grid_is_the_games_failure(tmp_path):
    plugin = hosted("table.show(Grid(['ab', 'a'])); return [0]", 1)
    league = hosted_league(tmp_path, plugin, {"a.py": agent("pass")})
    assert "rows are ragged" in cutcard("play", league, "a", status=1).stderr
