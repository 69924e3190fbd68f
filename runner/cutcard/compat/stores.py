"""Bring a store of an earlier format to today's."""

from __future__ import annotations

import sqlite3

from . import format1, format2

_MIGRATIONS = [format1.migrate, format2.migrate]  # each from its format to the next


def migrate(db: sqlite3.Connection, version: int) -> None:
    db.execute("BEGIN")
    for step in _MIGRATIONS[version - 1 :]:
        step(db)
    db.execute(f"PRAGMA user_version = {len(_MIGRATIONS) + 1}")
    db.execute("COMMIT")


def temporary_copy(db: sqlite3.Connection) -> sqlite3.Connection:
    copy = sqlite3.connect("", isolation_level=None)
    db.backup(copy)
    db.close()
    return copy
