"""A stored match counts again whenever its deal, seats, files and terms are the same."""

import contextlib
import sqlite3

import pytest

from cutcard import read_standings
from helpers import betting, by_id, league_file, player, run, write

DICE = player("def hit_me(self, view): return os.urandom(1)[0] < 100")
TWO = player() + "class Other(BlackjackPlayer): pass"


def league(folder, files=None, **settings):
    settings = {
        "contestants": ["a", "builtin:basic"],
        "schedule": "gauntlet",
        "deals": 2,
    } | settings
    return league_file(folder, files, **settings)


def edit(folder, statement):
    with contextlib.closing(sqlite3.connect(folder / "results/league/results.sqlite")) as db, db:
        db.execute(statement)


def test_a_version_with_other_hashes_and_other_programs_plays_nothing(tmp_path, monkeypatch):
    file = league(tmp_path, {"a/mine.py": DICE}, season="cumulative", seed=None)
    run(file)
    before, _ = run(file, new_deals=True)
    for module in ("match.spec", "store.history"):
        monkeypatch.setattr(f"cutcard.{module}.digest", lambda *parts: f"{hash(repr(parts)):x}")
    monkeypatch.setattr(
        "cutcard.programs.python.with_handout", lambda files, _: files | {"new": b""}
    )
    assert read_standings(tmp_path / "results/league") == before and before.matches == 8
    assert run(file) == (before, 0)


def test_an_option_that_a_game_has_gained_was_at_its_default(tmp_path):
    run(league(tmp_path, {"a/mine.py": DICE}))
    edit(tmp_path, "UPDATE terms SET record = json_remove(record, '$.setup.rules.refill')")
    assert run(league(tmp_path, rules={"refill": True}))[1] == 4
    assert run(league(tmp_path))[1] == 0


@pytest.mark.parametrize(
    ("files", "settings"),
    [
        ({"a/data.txt": "new"}, {}),
        ({}, {"contestants": [{"path": "a", "player": "Other"}, "builtin:basic"]}),
        ({}, {"imports": {"deny": ["time"]}}),
    ],
    ids=["a file", "the class", "the rules on imports"],
)
def test_only_the_changed_player_plays_again_and_going_back_plays_nothing(
    tmp_path, files, settings
):
    mine = {"contestants": [{"path": "a", "player": "Mine"}, "builtin:basic"]}
    run(league(tmp_path, {"a/mine.py": TWO, "a/data.txt": "old"}, **mine))
    assert run(league(tmp_path, files, **mine | settings))[1] == 2
    assert run(league(tmp_path, {"a/data.txt": "old"}, **mine))[1] == 0


def test_renaming_a_file_is_a_change(tmp_path):
    file = league(tmp_path, {"a/mine.py": betting("import helper"), "a/helpre.py": "X = 1"})
    assert by_id(run(file)[0])["a"].expelled
    (tmp_path / "a/helpre.py").rename(tmp_path / "a/helper.py")
    assert not by_id(run(file)[0])["a"].expelled


def test_work_that_is_unreadable_in_a_new_way_shows_its_new_error_without_playing(tmp_path):
    file = league(tmp_path, {"a/work.zip": b"Rar! and so on"})
    assert "RAR" in by_id(run(file)[0])["a"].faults[0].detail
    write(tmp_path, {"a/work.zip": b"PK and so on"})
    standings, played = run(file)
    assert played == 0 and "is damaged" in by_id(standings)["a"].faults[0].detail
