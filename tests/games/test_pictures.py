"""What the frames of a replay show and say."""

import itertools
import random

import pytest

from cutcard.core import Grid, Tell
from cutcard.core.picture import as_text
from cutcard.core.referee import new_table
from cutcard.games import openspiel
from cutcard.games.blackjack.game import Blackjack
from cutcard.games.highlow.game import HighLow
from cutcard.testing import simulate
from cutcard.testing.conformance import setup_of


def frames(game, players, rounds=1, chips=None, **rules):
    table = new_table(game, setup_of(game, len(players), rounds, chips, rules), "")
    names = dict(zip(table.seats, "abcd", strict=False))
    match = simulate(game, players, rounds=rounds, chips=chips, rules=rules)
    return [frame for each in match.rounds for frame in game.picture(table, each, names)]


def captions(*given, **rules):
    return [frame.caption for frame in frames(*given, **rules)]


def answering(**answers):
    return lambda ask: answers.get(ask.name, ask.safe_move)


def at_random(seed=0):
    dice = random.Random(seed)
    return lambda ask: ask.legal.sample(dice)


def boards(name, moves=None, **rules):
    game, script = openspiel.find(name).with_rules(rules), iter(moves or ())
    otherwise = at_random()

    def play(ask):
        named = next(script, None)
        return otherwise(ask) if named is None else ask.legal.read(named)

    return [x.show[0][0] for x in frames(game, [play] * game.max_seats, **rules) if 0 in x.show]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"rows": ["ab", "ab", "a"]}, "rows are ragged: row 2 has 1 cell, but row 0 has 2"),
        ({"style": "hexs"}, "no style 'hexs'; did you mean hexes"),
        ({"style": None}, "no style None; choose from discs"),
        ({"labels": ("abc", "1")}, "has 2 columns, but 3 labels for them"),
        ({"labels": ("ab", [1, 2])}, "has 1 row, but 2 labels for them"),
        ({"labels": ["a", "b", "c"]}, "labels must be a pair of lists"),
        ({"labels": (2, 1)}, "labels must be a pair of lists"),
    ],
)
def test_a_bad_grid_says_what_is_wrong(fields, message):
    with pytest.raises(ValueError, match=message):
        Grid(**{"rows": ["ab"]} | fields)


def test_a_grid_keeps_the_position_that_it_was_given():
    board = [[None, 16], ["\u2654", "."]]
    grid = Grid(reversed(board), [(1, 1)], "tiles", ("ab", range(9, 11)))
    board[0][0] = "later"
    assert as_text(grid).splitlines() == [" 9  K   .", "10  . [16]", "    a   b"]


@pytest.mark.parametrize(
    ("name", "rules", "move", "piece", "marked", "size"),
    [
        ("tic_tac_toe", {}, "x(0,2)", "X", ["20"], (3, 3)),
        ("connect_four", {"columns": 9, "rows": 5}, "x8", "X", ["8"], (5, 9)),
        ("othello", {}, "d3", "X", ["d3"], (8, 8)),
        ("hex", {"num_rows": 3, "num_cols": 5, "string_rep": "explicit"}, "d1", "X", ["d1"], (3, 5)),
        ("breakthrough", {"rows": 10, "columns": 5}, "e9d8", "\u265f", ["e9", "d8"], (10, 5)),
        ("go", {"board_size": 11}, "B j10", "X", ["j10"], (11, 11)),
        ("chess", {}, "Nf3", "\u2658", ["g1", "f3"], (8, 8)),
    ],
)  # fmt: skip
def test_the_last_move_is_marked_where_openspiel_says_it_was(
    name, rules, move, piece, marked, size
):
    opening, first, *rest = boards(name, [move], **rules)
    columns, rows = first.labels
    cells = {columns[x] + (rows[y] if rows else ""): first.rows[y][x] for y, x in first.marked}
    assert not opening.marked and sorted(cells) == sorted(marked) and cells[marked[-1]] == piece
    assert {(len(each.rows), len(each.rows[0])) for each in [opening, first, *rest]} == {size}


def test_the_first_seat_of_hex_joins_the_edges_that_are_drawn_in_its_colour():
    game = openspiel.find("hex").with_rules({"board_size": 2})
    script = iter(["a1", "b1", "a2"])
    *_, last, result = frames(game, [lambda ask: ask.legal.read(next(script))] * 2, board_size=2)
    assert (last.show[0][0].rows, result.caption) == (["XO", "X."], "a wins.")


def test_in_chess_the_second_seat_has_white():
    game = openspiel.find("chess").with_rules({})
    assert frames(game, [at_random()] * 2)[1].seat == game.seat_pieces.index("\u2654") + 1 == 2


def test_2048_marks_each_new_tile_and_loses_none():
    totals = [0]
    for grid in boards("2048")[1:]:
        added = sum(int(grid.rows[y][x]) for y, x in grid.marked)
        totals.append(sum(int(cell or 0) for row in grid.rows for cell in row))
        assert totals[-1] == totals[-2] + added
    assert totals[-1] > 50


def test_every_round_after_an_expulsion_is_a_walkover():
    game = openspiel.find("tic_tac_toe").with_rules({})
    said = captions(game, [at_random(), lambda ask: 1 / 0], 2)
    assert said.count("It is a walkover for a, since b was expelled.") == 2


def test_highlow_explains_suits_shares_and_losses():
    players = [answering(make_bid=bid) for bid in (3, 5, 4, None)]
    said = captions(HighLow(), players, stacked_decks=["2D 9C 9S AS 4H"])
    assert said[-6:] == [
        "The 9 of spades ranks above the 9 of clubs, since suits settle a tie: clubs are lowest, then diamonds, hearts and spades.",
        "Of the bidders, c is highest and a is lowest. They share the pot of 7, which the others pay.",
        "a wins 3: it bid 3 of the winners' 7, so it gets 3/7 of the pot of 7.",
        "b loses 5: the 9 of clubs lies between the 2 of diamonds and the 9 of spades, so its bid goes into the pot.",
        "c wins 4: it bid 4 of the winners' 7, so it gets 4/7 of the pot of 7.",
        "d loses 2: that is the cost of quitting.",
    ]


def test_highlow_says_which_share_was_rounded_and_names_a_tie_once():
    players = [answering(make_bid=bid) for bid in (3, 4, None, None)]
    said = " ".join(captions(HighLow(), players, stacked_decks=["9C 9S 2D AS 4H"]))
    assert said.count("suits settle") == 1
    assert "3/7 of the pot of 4, rounded down" in said and "4/7 of the pot of 4, rounded up" in said


def test_a_plugins_own_payout_is_not_explained_as_ours():
    class Generous(HighLow):
        def payout(self, values, bids, rules):
            return dict.fromkeys(bids, 1)

    assert captions(Generous(), [answering()] * 4)[-4:] == [f"{x} wins 1." for x in "abcd"]


def test_the_hands_of_a_split_add_up_and_each_action_names_its_hand():
    dice = random.Random(1)

    def splitter(ask):
        return {"do_split": True, "make_bet": 2}.get(ask.name, ask.name in ("hit_me", "do_double") and dice.random() < 0.4)  # fmt: skip

    shown, splits = frames(Blackjack(), [splitter], 300), 0
    for frame, following in itertools.pairwise(shown):
        for nth in ("first", "second"):
            if f"on its {nth} hand" in frame.caption and "stands" not in frame.caption:
                assert f"to its {nth} hand" in following.caption
        if ": its first hand" in frame.caption:
            first, second, *_, total = frame.show[1]
            assert change(first.label) + change(second.label) == change(total.text)
            splits += 1
    assert splits > 20


def change(words):
    verb, size = words.split()[-2:]
    return 0 if verb == "breaks" else int(size) * (1 if verb == "wins" else -1)


def test_a_seat_with_no_chips_is_refilled_or_sits_out():
    players = [answering(make_bet=10, hit_me=True), answering()]
    deck = {"chips": 10, "stacked_decks": ["KC 9C 9D QC TC TD KD"]}
    refill = (
        "a cannot pay the least bet, so it is given 10 chips more, which count against its score."
    )
    assert refill in captions(Blackjack(), players, 2, refill=True, **deck)
    tags = [as_text(x.show[1][0]) for x in frames(Blackjack(), players, 2, **deck) if 1 in x.show]
    assert tags[-1] == "out of chips"
    match = simulate(Blackjack(), players, rounds=2, chips=10, rules={"refill": True, "stacked_decks": deck["stacked_decks"]})  # fmt: skip
    assert [x.to for x in match.rounds[1].steps if isinstance(x, Tell) and x.name == "refill"] == [
        ()
    ]
