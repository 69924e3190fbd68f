"""Bring a store of an earlier format to today's. Nothing else in cutcard knows those formats."""

import sqlite3
from pathlib import Path

from cutcard.store.records import Damaged, Newer

from . import format2, format3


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
            format2.migrate(db)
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
