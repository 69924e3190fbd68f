"""A plugin without a handout is cut up. A cut behaves as the original does, or is refused."""

import pytest

from cutcard import ConfigError
from cutcard.programs.snapshots import read_tree
from helpers import cutcard, league_file, picker, player, run, tiny_game, tiny_league

ASK = "table.begin_round()\ntable.pay(1, (yield Ask(1, 'pick', {}, WholeNumber(0, 9), 0)))"


def booked(lines):
    """A game whose built-in player answers from BOOK, which `lines` may change."""
    game = tiny_game(ASK, more="builtins = {'booked': Booked}")
    own = "BOOK = {}\nclass Booked(TinyPlayer):\n    def pick(self, view): return BOOK.get(0, 1)\n"
    return game.replace("class Tiny(Game)", f"{own}{lines}\nclass Tiny(Game)")


@pytest.mark.parametrize(
    "lines",
    [
        "def fill(): BOOK[0] = 7\nfill()",
        "def fill(book): book[0] = 7; return 1\nDONE = fill(BOOK)",
        "def entry(f): BOOK[0] = f()\n@entry\ndef seven(): return 7",
        "def fill():\n    global BOOK\n    BOOK = {0: 7}\nfor _ in [1]: fill()",
        "ALIAS = BOOK\nALIAS[0] = 7",
        "setattr(Booked, 'pick', lambda self, view: 7)",
    ],
    ids=range(6),
)
def test_a_line_that_changes_a_player_goes_with_it(tmp_path, lines):
    source = booked(lines + "\nSECRET = len(BOOK) + 12345")
    file = tiny_league(tmp_path, source, {}, contestants=["builtin:booked"])
    assert run(file)[0].standings[0].score == 7
    assert b"12345" not in b"".join(read_tree(tmp_path / "results/league/snapshots").values())


def test_it_stops_where_such_a_line_would_bring_another_player(tmp_path):
    lines = "def entry(cls): BOOK[0] = 7; return cls\n@entry\nclass Secret(TinyPlayer): pass"
    with pytest.raises(ConfigError, match=r"cannot copy Booked.*`handout`"):
        run(tiny_league(tmp_path, booked(lines), {}, contestants=["builtin:booked"]))


@pytest.mark.slow
def test_the_kit_pays_as_the_real_game_and_has_no_other(tmp_path):
    source = tiny_game(ASK + "\ntable.pay(1, BONUS[0])").replace("[Tiny()]", "[Tiny(), Exam()]")
    source += "BONUS = [0]\ndef fill(): BONUS[0] = 100\nfill()\ndef model_answer(): return 3\n"
    source += "class Exam(Tiny):\n    name = 'exam'\n    answer = model_answer\n"
    cutcard("kit", tiny_league(tmp_path, source, {"a.py": picker("return 2")}), tmp_path / "kit")
    assert "model_answer" not in (tmp_path / "kit/tiny.py").read_text()
    assert "+102" in cutcard("play", tmp_path / "kit/practice.yaml", tmp_path / "a.py").stdout


def test_a_file_with_a_public_and_a_secret_player_is_not_given_away(tmp_path):
    staff = player(game="highlow") + "class Secret(HighLowPlayer): pass"
    easy, secret = ({"id": x.lower(), "path": "staff.py", "player": x} for x in ("Mine", "Secret"))
    settings = {"schedule": "gauntlet", "opponents": [easy, secret], "practice_opponents": [easy]}
    file = league_file(tmp_path, {"staff.py": staff}, game="highlow", **settings)
    assert "would give away secret" in cutcard("kit", file, tmp_path / "kit", status=2).stderr
