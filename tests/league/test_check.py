"""`check` finds what would go wrong in the league, and nothing that would not."""

import itertools

import pytest

from cutcard.core import Move
from cutcard.games.blackjack import Blackjack, players
from cutcard.sdk import Card, Hand
from cutcard.testing import simulate
from cutcard.testing.conformance import setup_of
from helpers import (
    BURN,
    betting,
    cutcard,
    cutcard_json,
    league_file,
    picker,
    player,
    script,
    tiny_game,
    tiny_league,
    write,
)

RARE_BUGS = {
    "split": "def do_split(self, view): return view.hand[0].points != 1 or None",
    "insurance": "def buy_insurance(self, view): return view.hand[1].points == 10",
    "poor": "def make_bet(self, view): return 2",
    "half": "def make_bet(self, view): return view.chips if view.chips < 9 else 1",
    "seat": "def position(self, seat): [0, 0, 0, 0, 0, 0][seat]",
    "splitaces": "def do_split(self, view): return True\ndef notify_card(self, card, seat, hand): assert not (hand and seat == self.seat and card.points == 1)",
}


@pytest.mark.slow
def test_check_forces_the_rare_cases_and_groups_the_class_by_cause(tmp_path):
    files = {f"all/{name}.py": player(body) for name, body in RARE_BUGS.items()}
    files |= {"all/good.py": player(), "all/poor2.py": player(RARE_BUGS["poor"])}
    file = league_file(tmp_path, files, submissions="all", rounds=1)
    report = cutcard_json("check", file, status=1)
    players = {each["id"]: each for each in report["players"]}
    assert [id_ for id_ in players if players[id_]["ok"]] == ["good"]
    assert all("line " in players[id_]["faults"][0]["detail"] for id_ in RARE_BUGS)
    assert "one bet left" in players["poor"]["faults"][0]["trial"]
    assert report["causes"][0] == {
        "cause": "invalid_move: make_bet gave an answer that the rules forbid",
        "ids": ["half", "poor", "poor2"],
    }
    assert "1 of 8 submissions had no fault" in cutcard("check", file, status=1).stdout
    assert "See poor.py, line 5" in cutcard("check", file, "poor", status=1).stdout
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize("seats", [1, pytest.param(6, marks=pytest.mark.slow)])
def test_the_trials_deal_every_pair_and_total_against_every_card(seats):
    game, pairs, totals = Blackjack(), set(), set()
    for trial in game.trials(setup_of(game, seats, 50, None, None)):
        if not trial.retry:
            assert trial.setup.seats == seats
        else:
            assert {each.setup.seats for each in trial.retry(2)} == {seats}
            seated = [players.Dealer, *[players.Drone] * (trial.setup.seats - 1)]
            match = simulate(
                game,
                seated,
                rounds=trial.setup.rounds,
                rules=trial.setup.rules | {"see_own_hole_card": True},
            )
            for step in itertools.chain(*(each.steps for each in match.rounds)):
                if isinstance(step, Move) and step.ask.seat == 1 and "hand" in step.ask.view:
                    cards, up = step.ask.view["hand"], step.ask.view["dealer"][0]
                    hand = Hand(map(Card, cards))
                    totals.add((hand.total, hand.soft, len(hand) > 2, up))
                    pairs.add((cards[0][0], cards[1][0], up))
    assert len(pairs) == 13**3
    drawn = [(n, False) for n in range(6, 21)] + [(n, True) for n in range(13, 21)]
    assert totals >= {(*total, True, up) for total in drawn for up in "A23456789TJQK"}


@pytest.mark.slow
def test_a_slip_that_shows_once_in_thousands_of_hands_is_found(tmp_path):
    slip = player(
        "def do_double(self, view): return [c.card_number for c in (*view.hand, view.dealer)] == [12, 2, 11] and view.oops"
    )
    slip_file = write(tmp_path, {"s.py": slip}) / "s.py"
    assert "Q 2 against the dealer's J" in cutcard("check", "blackjack", slip_file, status=1).stdout


@pytest.mark.slow
def test_a_rare_slip_is_found_in_a_player_that_needs_the_full_table(tmp_path):
    slip = player("""
        def make_bet(self, view): return 1 if len(view.table) == 5 else None
        def do_double(self, view): return [c.card_number for c in (*view.hand, view.dealer)] == [13, 12, 13] and view.oops
    """)
    files = {"s.py": slip, "all/other.py": player()}
    settings = {"seats": 6, "schedule": "gauntlet", "opponents": ["builtin:basic"], "rounds": 1}
    file = league_file(tmp_path, files, submissions="all", **settings)
    [checked] = cutcard_json("check", file, tmp_path / "s.py", status=1)["players"]
    assert [each["trial"] for each in checked["faults"]] == [
        "every hand: K Q against the dealer's K"
    ]


@pytest.mark.slow
def test_a_player_that_relies_on_the_leagues_own_table_passes(tmp_path):
    source = player("""
        def notify_new_round(self, number): ([0] * 201)[number]
        def hit_me(self, view): return 1 / (self.seats - 1) > 1
    """)
    file = league_file(
        tmp_path,
        {"s.py": source},
        rounds=200,
        seats=3,
        schedule="gauntlet",
        opponents=["builtin:basic"],
        contestants=["s.py"],
    )
    assert "no faults" in cutcard("check", file, tmp_path / "s.py").stdout


@pytest.mark.slow
def test_a_slow_player_is_not_blamed_for_the_length_of_the_trials(tmp_path):
    file = league_file(
        tmp_path,
        {"s.py": betting("burn(0.004)", before=BURN)},
        contestants=["s.py"],
        limits={"match": "0.5s"},
    )
    [checked] = cutcard_json("check", file)["players"]
    assert checked["ok"] and checked["untried"] > 2000


def test_an_entrants_id_comes_before_a_folder_of_that_name(tmp_path):
    files, entry = script(
        "input(); say()\nfor n, line in enumerate(sys.stdin, 1): say(id=n, answer=3 if 'make_bid' in line else False)"
    )
    write(tmp_path / "bot", files)
    file = league_file(tmp_path, game="highlow", contestants=[{"path": "bot", **entry}])
    assert "no faults" in cutcard("check", file, "bot", cwd=tmp_path).stdout


SWEEP = tiny_game(
    """
    for number in range(table.rounds):
        table.begin_round()
        open(table.rules.diary, "a").write(f"{table.rounds}\\n")
        yield Ask(1, "pick", {"number": number}, OneOf(0), 0)
    """,
    more="""
    @dataclass(frozen=True)
    class Rules:
        diary: str = ""
    def trials(self, setup):
        yield Trial("short", setup, 1, Sparring())
        long = ("long", Setup(1, 3, 0, setup.rules), 1, Sparring(), ("a", "b", "c"))
        yield Trial(*long, retry=lambda _: [Trial(*long)])
    """,
)


@pytest.mark.slow
def test_a_sweep_is_played_again_unless_this_very_player_has_passed_it(tmp_path):
    diary, cache = tmp_path / "diary", tmp_path / "cache"

    def check(code, status=0, **settings):
        diary.write_text("")
        players, rules = {"a.py": picker(code)}, {"diary": str(diary)}
        file = tiny_league(tmp_path, SWEEP, players, rules=rules, **settings)
        said = cutcard("check", file, status=status, env={"XDG_CACHE_HOME": str(cache)}).stdout
        return said.splitlines()[0], set(diary.read_text().split())

    def sweeps():
        return [x for x in cache.glob("cutcard/*/*.kept") if x.read_bytes().startswith(b"[0")]

    passed, failed = "a (Mine): no faults in 2 trials.", "a (Mine): 1 fault in 2 trials."
    short, both = {"1"}, {"1", "3"}
    assert check("return 0") == (passed, both)
    assert check("return 0") == (passed, short)
    [note] = sweeps()
    note.write_bytes(note.read_bytes()[:-3])
    assert check("return 0") == (passed, both)

    for _ in range(2):
        assert check("return view.number // 2", status=1) == (failed, both)
    assert check("return 0 * 1") == (passed, both)
    assert len(sweeps()) == 1
    assert check("return 0 * 1", limits={"move": "2s"}) == (passed, both)
