"""`per_bet` measures the play, whatever the bets, and cannot be gamed."""

from random import Random
from statistics import fmean, stdev

import pytest

from cutcard import ConfigError, load_league
from cutcard.core.in_process import in_process
from cutcard.core.referee import Referee, new_table
from cutcard.games.blackjack import Blackjack, players
from cutcard.league.scoring.scoring import Samples
from cutcard.testing import simulate
from cutcard.testing.conformance import setup_of
from helpers import (
    DILEMMA,
    betting,
    by_id,
    cutcard,
    league_file,
    picker,
    run,
    tiny_game,
    tiny_league,
)
from unrefereed import rounds_at

GAME = Blackjack()
RULES = {"refill": True, "reshuffle_below": 52}


def scores(player, deals, rounds=50, chips=10_000, rules=RULES, first=0):
    """Without the coaching and the record of rounds that `simulate` adds."""
    setup, found = setup_of(GAME, 1, rounds, chips, rules), []
    for deal in range(first, first + deals):
        table = new_table(GAME, setup, str(deal), luck=True)
        found.append(
            Referee(GAME, table, in_process(GAME, setup, {1: player})).run().stakes[1].per_bet
        )
    return found


def bettor(bet, base=players.Basic):
    class Bettor(base):
        losses = 0

        def make_bet(self, view):
            return max(1, min(bet(self, view), view.max_bet))

        def notify_result(self, change, seat):
            self.losses = self.losses + 1 if change < 0 else 0

    return Bettor


class Frugal(players.Basic):
    """Plays as `basic` does when it can pay for nothing more."""

    def do_split(self, view):
        return False

    do_double = do_split


BETS = {
    "5": lambda self, view: 5,
    "200": lambda self, view: 200,
    "a tenth": lambda self, view: int(view.chips / 10),
    "a martingale": lambda self, view: min(2**self.losses, int(view.chips / 5)),
    "at random": lambda self, view: Random(view.chips).randint(1, 100),
}


@pytest.mark.parametrize("bet", BETS)
def test_the_same_play_scores_the_same_whatever_it_bets(bet):
    assert scores(bettor(BETS[bet]), 4) == pytest.approx(scores(players.Basic, 4), abs=1e-9)


def test_betting_everything_is_only_a_way_to_decline_to_double_split_and_insure():
    all_in = bettor(lambda self, view: view.max_bet)
    assert scores(all_in, 6, rounds=20) == pytest.approx(scores(Frugal, 6, rounds=20), abs=1e-9)


def test_each_round_that_a_broke_player_misses_counts_as_surrendered():
    all_in, rules = bettor(lambda self, view: view.max_bet), {"reshuffle_below": 52}
    for seed in range(6):
        match = simulate(GAME, [all_in], rounds=60, chips=100, rules=rules, seed=str(seed))
        played = len(match.rounds)
        [until_then] = scores(Frugal, 1, rounds=played, first=seed)
        assert played < 60
        assert 60 * match.stakes[1].per_bet == pytest.approx(
            played * until_then - (60 - played) / 2
        )


def test_the_round_of_a_crash_counts_as_it_was_finished():
    class Crasher(players.Basic):
        def notify_new_round(self, number):
            self.number = number

        def hit_me(self, view):
            if self.number >= 7:
                raise ValueError
            return super().hit_me(view)

    class Stander(Crasher):
        def hit_me(self, view):
            return self.number < 7 and super().hit_me(view)

    for seed in range(8):
        match = simulate(GAME, [Crasher], rounds=30, rules=RULES, seed=str(seed))
        last = match.faults[1].round
        [until_then] = scores(Stander, 1, rounds=last, first=seed)
        assert 30 * match.stakes[1].per_bet == pytest.approx(last * until_then - (30 - last) / 2)


@pytest.mark.parametrize(
    "moment",
    [
        lambda view: view.chips > 10_000,  # while it is ahead
        lambda view: view.hand.total == 16 and view.dealer.points == 10,  # at the worst hand
    ],
    ids=["ahead", "in trouble"],
)
def test_no_well_timed_crash_gains_on_always_standing(moment):
    class Quitter(players.Drone):
        def hit_me(self, view):
            if moment(view):
                raise ValueError
            return False

    gains = [
        q - d for q, d in zip(scores(Quitter, 60, 8), scores(players.Drone, 60, 8), strict=True)
    ]
    assert fmean(gains) + 2 * stdev(gains) / len(gains) ** 0.5 < 0


def test_refill_keeps_a_seat_playing_and_charges_it_for_what_it_was_given():
    losing = ["TC TD 6C TH"] * 4
    all_in = bettor(lambda self, view: view.max_bet, players.Drone)
    rules = RULES | {"stacked_decks": losing}
    assert simulate(GAME, [all_in], rounds=4, chips=10, rules=rules).scores == {1: -40}

    def crash_in_round_3(ask, asked=iter(range(99))):  # noqa: B008
        if ask.name == "make_bet" and next(asked) == 2:
            raise ValueError
        return ask.view.get("max_bet", False)

    # Three lots given by then, and one for each of the seven rounds left.
    assert simulate(GAME, [crash_in_round_3], rounds=10, chips=10, rules=rules).scores == {1: -100}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("player", "truth"),
    [
        (players.Drone, -0.153919),
        (bettor(BETS["a martingale"], players.Dealer), -0.059131),
        (bettor(BETS["a tenth"]), 0.000985),
    ],
    ids=["drone", "martingale", "basic"],
)
def test_per_bet_intervals_cover_the_truth(player, truth):
    """The truth is that of the exact analyser, as docs/reference/blackjack.md gives it."""
    rules = RULES | {"see_own_hole_card": True}
    setup = setup_of(GAME, 1, 25, 10_000, rules)

    def score(deal):
        table = new_table(GAME, setup, str(deal), luck=True)
        assert len(list(rounds_at(table, player))) == 25
        return table._stakes(GAME.missed_round)[1].per_bet

    assert list(map(score, range(20))) == scores(player, 20, 25, rules=rules)
    pool, random, covered = list(map(score, range(2000))), Random(1), []
    for _ in range(4000):
        samples = Samples()
        for deal, drawn in enumerate(random.choices(pool, k=20)):
            samples.add(deal, drawn)
        estimate = samples.estimate()
        covered.append(abs(estimate.mean - truth) <= estimate.margin)
    print(f"per_bet: {fmean(covered):.1%} of {len(covered)} intervals")
    assert 0.92 <= fmean(covered) <= 0.98


@pytest.mark.slow
def test_changing_to_it_plays_nothing_and_gives_what_playing_would(tmp_path):
    files = {"big.py": betting("return 50"), "broken.py": "oops("}
    settings = {"contestants": [*files, "builtin:drone"], "schedule": "gauntlet", "deals": 3}
    run(league_file(tmp_path, files, **settings))
    file = league_file(tmp_path, scoring="per_bet", rules={"refill": False}, **settings)
    standings, played = run(file)
    rows = by_id(standings)
    assert played == 0 and standings == run(file, out=tmp_path / "fresh")[0]
    assert rows["big"].score == pytest.approx(rows["drone"].score) and rows["broken"].score == -0.5
    assert standings.unit == "bets a round" and not standings.warnings
    assert "-0.5000" in cutcard("standings", file).stdout
    cutcard("report", file)
    assert "0.5000" in (tmp_path / "results/league/report/index.html").read_text()


def test_any_game_that_reports_its_stakes_can_offer_it(tmp_path):
    play = """
        for _ in range(table.rounds):
            table.begin_round()
            if 1 not in table.expelled:
                bet = yield Ask(1, "pick", {}, WholeNumber(1, 9), 1)
                table.stake(1, bet)
                table.pay(1, 3 * bet)
    """
    players = {"nine.py": picker("return 9"), "crash.py": picker("1 / 0")}
    file = tiny_league(
        tmp_path, tiny_game(play, more="missed_round = -1"), players, rounds=4, scoring="per_bet"
    )
    assert {id_: row.score for id_, row in by_id(run(file)[0]).items()} == {"nine": 3, "crash": 0}

    file = league_file(
        tmp_path,
        {"d.py": DILEMMA},
        game="dilemma",
        plugins=["d.py"],
        scoring="per_bet",
        contestants=["builtin:defector"],
    )
    with pytest.raises(ConfigError, match="dilemma does not report its stakes"):
        load_league(file)
