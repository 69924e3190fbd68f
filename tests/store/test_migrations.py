"""Stores of earlier formats become today's, and lose nothing on the way."""

import contextlib
import json
import shutil
import sqlite3
import subprocess
import sys
from dataclasses import replace

import pytest

from cutcard import CutcardError, read_standings
from cutcard.store.series import choose_series
from cutcard.store.store import Store
from helpers import ROOT

STORES = sorted((ROOT / "tests/stores").rglob("results.sqlite"))


def connect(folder):
    return contextlib.closing(sqlite3.connect(folder / "results.sqlite", isolation_level=None))


def tables(folder):
    with connect(folder) as db:
        names = [name for (name,) in db.execute("SELECT name FROM sqlite_master")]
        return {name: db.execute(f"PRAGMA table_info({name})").fetchall() for name in names}


def with_notes(folder, notes, store="2-swiss"):
    folder.mkdir(exist_ok=True)
    shutil.copy(ROOT / "tests/stores" / store / "results.sqlite", folder)
    with connect(folder) as db:
        db.executemany("INSERT OR REPLACE INTO notes VALUES (?, ?)", notes.items())


@pytest.mark.parametrize("path", STORES, ids=lambda path: path.parent.name)
def test_a_migrated_store_has_the_tables_of_a_new_one(tmp_path, path):
    for name in ("old", "new"):
        (tmp_path / name).mkdir()
    shutil.copy(path, tmp_path / "old")
    with Store(tmp_path / "old", create=True), Store(tmp_path / "new", create=True):
        assert tables(tmp_path / "old") == tables(tmp_path / "new")


@pytest.mark.parametrize("earlier", ["1-blackjack", "2-swiss"])
def test_every_kind_of_note_is_carried_over(tmp_path, earlier):
    notes = {
        "seed drawn for ": "drawn",
        "seed drawn for \n(not yet kept)": "pending",
        'seed drawn for "é" 1': "123",
        "plan last graded": "plan",
        "marks before changes that have not been shown": '{"101": 7.5, "102": "excused"}',
        "first feedback on abc": '{"101": "d1", "102": null}',
        "first filled def": '{"101": 7.5, "102": null}',
        json.dumps(["override", "zoë", 30.0, "upheld"]): "d2",
        "marking/Style.csv": "d3",
        json.dumps(["print", "v", "blackjack", "d4"]): '["shape", 41]',
        "stages may follow": "yes",
    }
    with_notes(tmp_path, notes, earlier)
    with Store(tmp_path, create=True) as store:
        history = store.history
        assert history.seed("").get() == "drawn"
        assert history.seed("", pending=True).get() == "pending"
        assert history.seed('"é" 1').get() == "123"
        assert history.graded_plan().get() == "plan"
        assert history.unshown_marks().get() == {"101": 7.5, "102": "excused"}
        assert history.worksheet("def").get() == {"101": 7.5, "102": None}
        assert history.override("zoë", 30.0, "upheld").get() == "d2"
        assert history.marking("Style.csv").get() == "d3"
        assert store.stages_may_follow()
    assert not {"notes", "prints"} & tables(tmp_path).keys()


@pytest.mark.parametrize(("note", "held"), [("", {"101": 1}), ("null", None)])
def test_marks_that_were_shown_differ_from_having_had_none(tmp_path, note, held):
    with_notes(tmp_path, {"marks before changes that have not been shown": note})
    with Store(tmp_path, create=True) as store:
        assert store.history.unshown_marks().first({"101": 1}) == held


def test_a_note_that_no_release_wrote_is_left_where_it_is(tmp_path):
    with_notes(tmp_path, {"weather": "fine"})
    with Store(tmp_path, create=True) as store, connect(tmp_path) as db:
        assert store.contest()
        assert db.execute("SELECT * FROM notes").fetchall() == [("weather", "fine")]


def test_the_history_in_a_pinned_store_is_found_under_its_keys():
    with Store(ROOT / "tests/stores/3-graded") as store:
        history, crash = store.history, store.entrants()["crash"]
        assert history.seed("").get() == store.league().seed
        assert history.graded_plan().get() == store.plan_digest()
        assert history.override("crash", 3.0, "appeal upheld").get() == crash.content
        assert history.marking("crash").get()


@pytest.mark.parametrize("store", ["1-marks/marked", "2-marks/marked", "3-handout/marked"])
def test_the_deals_that_a_release_marked_are_spent_for_changed_work_alone(tmp_path, store):
    folder = shutil.copytree(ROOT / "tests/stores" / store, tmp_path / "marked")
    with Store(folder, create=True) as opened:
        first, *others = (each for each in opened.entrants().values() if each.ranked)
        entrants = [replace(first, source="edited"), *others]
        series = choose_series(opened, opened.league().seed, entrants)
    assert series == {first.id: 1} | {each.id: 0 for each in others}


def copy_of(store, folder):
    shutil.copy(ROOT / "tests/stores" / store / "results.sqlite", folder)
    return folder / "results.sqlite"


def contents(folder):
    with connect(folder) as db:
        return list(db.iterdump()), db.execute("PRAGMA user_version").fetchone()


KILLED = """
import os, signal, sys
from pathlib import Path
from cutcard.store.migrations import format3
from cutcard.store.store import Store
rewrite = format3._rewrite
def dying(db, table, *rest):
    rewrite(db, table, *rest)
    if table == "entrants":
        db.execute("PRAGMA cache_size = 1")  # so that the changes reach the file itself
        db.execute("UPDATE matches SET moves = zeroblob(100000)")
        os.kill(os.getpid(), signal.SIGKILL)
format3._rewrite = dying
Store(Path(sys.argv[1]), create=True)
"""


@pytest.mark.parametrize("store", ["1-blackjack", "3-graded"])
def test_a_migration_that_is_killed_half_way_leaves_the_old_store_whole(tmp_path, store):
    path = copy_of(store, tmp_path)
    before, data = contents(tmp_path), path.read_bytes()
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path]).returncode == -9
    assert path.read_bytes() != data and read_standings(tmp_path).complete
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("UPDATE entrants SET record = '{' WHERE position = 2", "is damaged"),
        ("UPDATE entrants SET record = json_remove(record, '$.ranked')", "is damaged"),
        ("UPDATE terms SET record = json_set(record, '$.setup', 5)", "is damaged"),
        ("UPDATE league SET record = json_set(record, '$.weather', 1)", "newer cutcard"),
        ("PRAGMA user_version = 5", "newer cutcard"),
    ],
)
@pytest.mark.parametrize("writing", [False, True])
def test_a_damaged_or_newer_store_is_refused_and_left_as_it_is(tmp_path, change, words, writing):
    path = copy_of("3-graded", tmp_path)
    with connect(tmp_path) as db:
        db.execute(change)
    before = path.read_bytes()
    with pytest.raises(CutcardError, match=words):
        Store(tmp_path, create=writing)
    assert path.read_bytes() == before
