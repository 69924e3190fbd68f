"""Bring a store of an earlier format to today's. Nothing else in cutcard knows those formats."""

import sqlite3
from pathlib import Path

from cutcard.store.records import Damaged, Newer

from . import format1, format2, format3


def migrate(db: sqlite3.Connection, version: int, snapshots: Path | None) -> None:
    """In one transaction, so that a failure or a kill leaves the store as it was.

    Without `snapshots`, the result is only for reading.
    """
    db.execute("BEGIN")
    try:
        if version < 2:
            format1.migrate(db)
        if version < 3:
            format2.migrate(db)
        format3.migrate(db, snapshots)
    except Newer:
        raise
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise Damaged(f"a record cannot be read: {error}") from None
    db.execute("PRAGMA user_version = 4")
    db.execute("COMMIT")
