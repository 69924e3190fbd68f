"""A league file that says as little as it may gives marks that only a student's play can move."""

import pytest
import yaml

from courses import GOOD, grade
from cutcard import ConfigError, load_league
from cutcard.grading.fitness import check_fit_for_marks
from cutcard.programs.snapshots import read_tree
from cutcard.store.store import Store
from helpers import ROOT, betting, cutcard, numbers_league, player, run, write

LOADS = {"points": 10, "test": "loads"}
STRENGTH = {"points": 90, "test": "score", "zero_at": "builtin:drone", "full_at": "builtin:basic"}
SMALL = {"deals": 2, "rounds": 2}


def bare(folder, students=None, criteria=(STRENGTH,), game="blackjack", grading=None, **settings):
    """Its margin is so wide that nobody plays further deals."""
    grading = {"criteria": list(criteria), "margin": "100%"} | (grading or {})
    text = yaml.safe_dump({"game": game, "submissions": "all", "grading": grading} | settings)
    files = {f"all/{id_}.py": code for id_, code in (students or {"ann": GOOD}).items()}
    return write(folder, files | {"league.yaml": text}) / "league.yaml"


def points(file, **options):
    sheet, grades = grade(file, **options)
    assert not sheet.warnings
    return {id_: each.points for id_, each in grades.items()}


def seed_of(folder):
    with Store(folder) as store:
        return store.league().seed


def bidding(bid):
    return player(f"def make_bid(self): return {bid}", "highlow")


def moving(index):
    return (
        "from cutcard.sdk import OpenSpielPlayer\nclass Mine(OpenSpielPlayer):\n"
        f"    def step(self, view): return view.legal_actions[{index}]\n"
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "criterion", "ann", "bob", "changed"),
    [
        ("blackjack", {"zero_at": -0.5, "full_at": 0.5}, GOOD, player(), betting("pass")),
        ("highlow", {"zero_at": -100, "full_at": 100}, bidding(3), bidding(4), bidding(10)),
        (
            "openspiel:tic_tac_toe",
            {"test": "win_rate", "against": "builtin:random"},
            *map(moving, (0, -1, "len(view.legal_actions) // 2")),
        ),
    ],
    ids=["blackjack", "highlow", "two seats"],
)
def test_no_classmate_moves_a_mark_and_nobody_knows_the_seed(
    tmp_path, game, criterion, ann, bob, changed
):
    criteria = [{"points": 100, "test": "score"} | criterion]
    file = bare(tmp_path, {"ann": ann, "bob": bob}, criteria, game)
    assert yaml.safe_load(file.read_text()).keys() == {"game", "submissions", "grading"}
    before = points(file)["ann"]
    write(tmp_path, {"all/bob.py": changed})
    assert 0 < before == points(file)["ann"] < 100

    cutcard("run", bare(tmp_path / "other", {"ann": ann}, criteria, game, deals=1))
    seeds = {seed_of(each / "results/league") for each in (tmp_path, tmp_path / "other")}
    assert len(seeds) == 2 and min(map(len, seeds)) >= 32


@pytest.mark.slow
def test_the_size_of_a_bet_moves_no_mark_even_of_a_player_that_doubles_and_splits(tmp_path):
    play = """
def do_double(self, view): return view.hand.total in (10, 11)
def do_split(self, view): return view.hand[0].points == 8
def hit_me(self, view): return view.hand.total < 17
"""
    martingale = "int(max(1, min(1008 - view.chips, view.max_bet)))"
    bets = {"one": 1, "flat": 200, "all_in": "view.max_bet", "martingale": martingale}
    students = {x: player(f"def make_bet(self, view): return {bets[x]}{play}") for x in bets}
    marks = points(bare(tmp_path, students))
    assert 30 < marks["one"] < 90 and marks == pytest.approx(
        dict.fromkeys(bets, marks["one"]), abs=0.011
    )


@pytest.mark.parametrize(
    ("settings", "refill", "credit"),
    [
        ({}, True, True),
        ({"rules": {"credit": False}}, True, False),
        ({"rules": {"refill": False}}, False, False),
        ({"scoring": "luck_adjusted"}, False, False),
        ({"scoring": "luck_adjusted", "criteria": [STRENGTH | {"scoring": "per_bet"}]}, True, True),
    ],
)
def test_per_bet_refills_unless_the_file_says_not_to(tmp_path, settings, refill, credit):
    rules = load_league(bare(tmp_path, **settings)).terms.setup.rules
    assert (rules["refill"], rules["credit"]) == (refill, credit)


def test_two_seat_opponents_are_those_that_the_rubric_names(tmp_path):
    criteria = [{"points": 1, "test": "win_rate", "against": "builtin:perfect"}]
    plugins = [str(ROOT / "configs/new_game/plugin.py")]
    league = load_league(bare(tmp_path, None, criteria, "stones", plugins=plugins))
    assert [each.id for each in league.others] == ["builtin:perfect"]


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"scoring": "chips"}, "`chips` cannot give marks.*`scoring: per_bet`"),
        ({"scoring": "wins", "opponents": ["builtin:basic"]}, "`wins` cannot give marks"),
        ({"scoring": "rating", "opponents": ["builtin:basic"]}, "`rating`.* cannot give marks"),
        ({"criteria": [STRENGTH | {"scoring": "chips"}]}, "`chips` cannot give marks"),
        ({"criteria": [STRENGTH | {"zero_at": -20}]}, "zero_at: is -20, but marks go by bets"),
        ({"criteria": [{"points": 1, "test": "score", "steps": {-5: 1}}]}, "steps: is -5"),
        ({"seed": "demo"}, "seed: can be guessed.*delete the line"),
        ({"seed": "a sample; leave it out for real marks"}, "seed: can be guessed"),
        ({"limits": {"move": "5s"}}, "limits.move: .*raise `limits.match`"),
        ({"max_substitutions": 3}, "max_substitutions: .*`on_timeout: substitute`"),
        ({"grading": {"overrides": {"ann": {"points": 800, "reason": "80"}}}}, "ann: gives 800"),
        ({"grading": {"overrides": {"ann": {"add": 100, "reason": "10"}}}}, "ann: gives 100"),
    ],
)
def test_what_is_unfit_for_marks_is_refused_before_any_match(tmp_path, settings, said):
    with pytest.raises(ConfigError, match=said):
        grade(bare(tmp_path, **settings))
    assert not (tmp_path / "results").exists()


def test_an_override_may_reach_the_extra_credit(tmp_path):
    overrides = {"overrides": {"ann": {"points": 100, "reason": "upheld"}}}
    league = load_league(
        bare(tmp_path, None, [STRENGTH, LOADS | {"extra": True}], grading=overrides)
    )
    assert check_fit_for_marks(league).points == 90


def test_every_command_refuses_without_the_sandbox_and_says_how_to_get_one(tmp_path):
    canary = write(tmp_path, {"canary": ""}) / "canary"
    ann = player(before=f"open({str(canary)!r}, 'a').write('ran')")
    file, own = bare(tmp_path, {"ann": ann}, **SMALL), tmp_path / "all/ann.py"
    for command in [
        *([name, file] for name in ("check", "run", "grade")),
        ["play", file, "ann"],
        ["compare", file, "ann", "builtin:basic"],
        ["check", "blackjack", own],
    ]:
        said = cutcard(*command, env={"CUTCARD_MASK": "linux"}, status=2).stderr
        assert all(each in said for each in ("limactl", "wsl --install", "`sandbox: best_effort`"))
    assert canary.read_text() == ""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "lines"),
    [
        ({"schedule": "round_robin"}, "`schedule: round_robin` keeps.*`schedule: gauntlet`"),
        ({"rules": {"refill": False}}, "`refill: false`.* keeps.*`refill: true`"),
    ],
)
def test_marks_under_an_old_default_wait_until_the_file_says_which(tmp_path, old, lines):
    before = points(bare(tmp_path, None, [LOADS], **SMALL, **old))
    kept, file = read_tree(tmp_path / "results"), bare(tmp_path, None, [LOADS], **SMALL)
    for command in (grade, run):
        with pytest.raises(ConfigError, match=lines):
            command(file)
    assert read_tree(tmp_path / "results") == kept
    file = bare(tmp_path, None, [LOADS], **SMALL, **old)
    assert run(file)[1] == 0 and points(file) == before


@pytest.mark.slow
def test_marks_for_which_a_broken_entry_played_wait_too(tmp_path):
    settings = {"grading": {"criteria": [LOADS]}, "deals": 2}
    picks = {"a": 1, "b": 2, "broken": "("}
    grade(numbers_league(tmp_path, picks, non_starters="play", **settings))
    with pytest.raises(ConfigError, match=r"`non_starters: play` keeps.*leave_out"):
        grade(numbers_league(tmp_path, picks, non_starters=None, **settings))
    grade(numbers_league(tmp_path, picks, non_starters="leave_out", **settings))
    assert run(numbers_league(tmp_path, picks, non_starters=None, **settings))[1] == 0


def test_a_weak_seed_is_no_matter_once_new_deals_stand_in_for_it(tmp_path):
    file = bare(tmp_path, None, [LOADS], seed="demo", **SMALL)
    assert points(file, new_deals=True) == points(file) == {"ann": 10}
