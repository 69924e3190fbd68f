"""`season: cumulative`, between players of known strength."""

from dataclasses import replace
from random import Random

import pytest

from cutcard.core.faults import FaultKind, PlayerError, Reason
from cutcard.league.scoring.built_in import Raw
from cutcard.league.scoring.ladder import ladder_ledger
from cutcard.publish.standings import render
from cutcard.store.store import SeatRow
from ladders import Ladder, term

SCORINGS = ["chips", "wins", "rating"]
FIVE = {"a": 4, "b": 3, "c": 2, "d": 1, "e": 0}


@pytest.mark.slow
@pytest.mark.parametrize(("scoring", "seats"), [("luck_adjusted", 3), ("wins", 2), ("rating", 2)])
def test_thirty_nights_rank_better_than_the_last_alone(tmp_path, scoring, seats):
    ladder, rows = term(tmp_path, scoring, size=24, seed=1, seats=seats, tables_each=3)
    assert ladder.agreement(rows) > ladder.agreement(ladder.last_night_alone()) + 0.05


@pytest.mark.parametrize("scoring", SCORINGS)
@pytest.mark.parametrize("seats", [2, 3])
def test_the_first_night_of_a_round_robin_is_as_it_would_be_without_a_season(
    tmp_path, scoring, seats
):
    ladder = Ladder(tmp_path, FIVE, scoring, seats, luck=3)
    rows, alone = ladder.night(), ladder.last_night_alone()
    for id_, row in rows.items():
        plain = alone[id_]
        assert (row.score, row.low, row.high) == pytest.approx((plain.score, plain.low, plain.high))


@pytest.mark.parametrize("scoring", SCORINGS)
@pytest.mark.parametrize("twin", ["a", "c", "e"])
def test_a_newcomer_ranks_with_an_old_player_that_is_just_as_good(tmp_path, scoring, twin):
    ladder = Ladder(tmp_path, FIVE, scoring, luck=0)
    for _ in range(4):
        ladder.night()
    ladder.strengths["new"] = FIVE[twin]
    rows = ladder.night()
    assert (rows["new"].nights, rows[twin].nights) == (1, 5)
    assert rows["new"].score == pytest.approx(rows[twin].score, abs=1e-6)


@pytest.mark.parametrize("scoring", SCORINGS)
def test_weak_rivals_lift_nobody(tmp_path, scoring):
    """`lucky` wins all that it plays, and `good` loses some, but to better players."""
    strengths = {"best": 6, "good": 5, "fair": 4, "so_so": 3, "lucky": 2, "poor": 1, "worst": 0}
    ladder = Ladder(tmp_path, strengths, scoring, luck=2, seed=2)
    tables = "best-good good-fair good-so_so best-fair fair-so_so so_so-poor so_so-worst "
    tables += "fair-poor poor-worst lucky-poor lucky-worst"
    rows = ladder.night([each.split("-") for each in tables.split()] * 30)
    assert list(rows)[:3] == ["best", "good", "fair"]
    if scoring != "rating":
        alone = ladder.last_night_alone()
        assert alone["lucky"].rank < alone["fair"].rank


def test_only_other_files_start_a_record_afresh(tmp_path):
    ladder = Ladder(tmp_path, {"a": 2, "b": 1, "c": 0}, "wins")
    ladder.night()
    ladder.night()
    del ladder.strengths["c"]
    assert {id_: row.matches for id_, row in ladder.night().items()} == {"a": 6, "b": 6}
    ladder.strengths["c"] = 0  # staying away has wiped nothing
    assert (ladder.night()["c"].nights, ladder.standings().season.nights) == (3, 4)

    ladder.resubmit("c")
    rows = ladder.night()
    assert (rows["c"].nights, rows["c"].matches, rows["a"].matches) == (1, 4, 12)
    del ladder.versions["c"]  # nor does going back to old files bring back a lucky record
    assert ladder.night()["c"].nights == 1
    assert ladder.night()["c"].nights == 2


def test_unlike_runs_are_named_and_never_added(tmp_path):
    ladder = Ladder(tmp_path, {"a": 1, "b": 0}, "chips")
    terms = ladder.league.terms
    ladder.night()
    ladder.night()
    ladder.change(terms=replace(terms, version=2, setup=replace(terms.setup, rules={"x": 1})))
    assert ladder.night()["a"].matches == 2
    said = " ".join(render(ladder.standings(), "table").split())
    assert "2 runs with other settings" in said and "the game's version, `rules.x`" in said

    ladder.change(terms=terms, rotation="all")
    assert ladder.night()["a"].matches == 2 and "`rotation`" in ladder.standings().season.changes
    ladder.change(rotation="cyclic", schedule="balanced", scoring="wins")  # a slip loses nothing
    assert ladder.night()["a"].matches == 6


def test_a_forfeit_or_a_wild_bettor_does_not_move_those_at_its_table():
    """As in Blackjack, rivals make no difference here."""
    random, ledger = Random(1), ladder_ledger(Raw(), ())
    crash = PlayerError(FaultKind.EXIT, Reason.ENDED).at(1, 1)
    players = [*map(str, range(10)), "wild", "crashes"]

    def seat(sample, id_):
        fault = crash if id_ == "crashes" and random.random() < 0.5 else None
        score = int(id_) if id_.isdigit() else random.gauss(0, 1000 if id_ == "wild" else 1)
        score = -10_000 if fault else score + random.gauss(0, 0.3)
        return SeatRow("", sample, 0, 1, id_, None, score, None, fault, None, None, "")

    for sample in range(60):
        ledger.add([seat(sample, id_) for id_ in random.sample(players, 4)])
    assert list(ledger.means(players[:10]).values())[:10] == pytest.approx(range(10), abs=0.3)
