"""Bring a store of an earlier format to today's. Nothing else in cutcard knows those formats."""

import json
import sqlite3
from pathlib import Path

from cutcard.store.records import Damaged, Newer

from . import format3

_SEED, _PENDING = "seed drawn for ", "\n(not yet kept)"


def migrate(db: sqlite3.Connection, version: int, snapshots: Path | None) -> None:
    """In one transaction, so that a failure or a kill leaves the store as it was.

    Without `snapshots`, the result is only for reading.
    """
    db.execute("BEGIN")
    try:
        if version < 2:
            _alter_tables(db, "format1.sql")
        if version < 3:
            _alter_tables(db, "format2.sql")
            _from_format2(db)
        _alter_tables(db, "format3.sql")
        format3.migrate(db, snapshots)
    except Newer:
        raise
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise Damaged(f"a record cannot be read: {error}") from None
    db.execute("PRAGMA user_version = 4")
    db.execute("COMMIT")


def _alter_tables(db: sqlite3.Connection, script: str) -> None:
    """A line at a time, since `executescript` would end the transaction."""
    for statement in Path(__file__).with_name(script).read_text("utf-8").splitlines():
        db.execute(statement)


def _from_format2(db: sqlite3.Connection) -> None:
    """It kept all but the matches in one table, `notes`, under keys that were phrases."""
    notes = dict(db.execute("SELECT key, value FROM notes"))
    db.execute("DELETE FROM notes")
    ended, contest = not notes.pop("stages may follow", ""), notes.pop("contest", "") or None
    if league := notes.pop("league", None):
        db.execute("INSERT INTO league VALUES (?, ?, ?)", (league, ended, contest))
    for phrase, text in notes.items():
        # An empty note was withdrawn, and nothing reads the prints or the first feedback now.
        if text and not phrase.startswith(('["print", ', "first feedback on ")):
            table, key, value = _row(phrase, text)
            stored_key = phrase if table == "notes" else json.dumps(key)
            db.execute(f"INSERT INTO {table} VALUES (?, ?)", (stored_key, value))
    if not db.execute("SELECT * FROM notes").fetchall():
        db.execute("DROP TABLE notes")


def _row(phrase: str, text: str) -> tuple[str, list[object], str]:
    """A note's table, its key there, and its value as JSON. One that we don't know stays a note."""
    quoted = json.dumps(text)
    if phrase.startswith(_SEED):
        written = phrase.removeprefix(_SEED).removesuffix(_PENDING)
        return "seeds", [written, phrase.endswith(_PENDING)], quoted
    if phrase == "plan last graded":
        return "graded_plan", [], quoted
    if phrase == "marks before changes that have not been shown":
        return "unshown_marks", [], text
    if phrase.startswith("first filled "):
        return "worksheets", [phrase.removeprefix("first filled ")], text
    if phrase.startswith("marking/"):
        return "marking", [phrase.removeprefix("marking/")], quoted
    if phrase.startswith('["override", '):
        return "overrides", json.loads(phrase)[1:], quoted
    return "notes", [], text
