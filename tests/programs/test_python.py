"""What cutcard says of a Python submission before it is run."""

from cutcard.programs.python import slips
from helpers import player


def test_a_long_name_may_have_two_slips_unless_it_is_a_helper():
    real = ["buy_insurance", "hit_me", "do_split"]
    code = "def by_insurence; def hot_mi; def do_splits; self.do_splits(); def buy_nothing"
    hints = slips(["by_insurence", "hot_mi", "do_splits", "buy_nothing"], real, code)
    assert [(each.code, each.facts) for each in hints] == [
        ("misspelt", {"name": "by_insurence", "meant": "buy_insurance"})
    ]


def test_the_class_that_is_said_to_be_chosen_is_the_one_that_plays(arena):
    source = player().replace("Mine", "PlayerP1") + "class Improved(PlayerP1): pass"
    assert arena.solo(source, rounds=1).name == "Improved"
    [repair] = arena.prepared["p1"].repairs
    assert repair.code == "passed_over"
    assert repair.facts == {
        "name": "Improved",
        "file": "mine.py",
        "parent": "PlayerP1",
        "players": ["Improved", "PlayerP1"],
    }
