"""What a folder remembers from one command to the next, apart from the league and its matches."""

import json
import sqlite3
from dataclasses import asdict
from typing import Any, Generic, TypeVar, cast

from cutcard.core.notes import Note

from . import records
from .records import Dealt

V = TypeVar("V")


class Row(Generic[V]):
    """One value in a table of keys and values, which are both kept as JSON."""

    def __init__(self, db: sqlite3.Connection, table: str, kind: Any, *key: object) -> None:
        self._db, self._table, self._kind, self._key = db, table, kind, json.dumps(key)

    def get(self) -> V | None:
        query = f"SELECT value FROM {self._table} WHERE key = ?"
        row = self._db.execute(query, [self._key]).fetchone()
        return records.load(self._kind, row[0]) if row else None

    def set(self, value: V) -> None:
        self._insert("REPLACE", value)

    def first(self, value: V) -> V:
        """The value that it was first given, which is this one if it had none."""
        self._insert("IGNORE", value)
        return cast(V, self.get())

    def delete(self) -> None:
        self._db.execute(f"DELETE FROM {self._table} WHERE key = ?", [self._key])

    def _insert(self, if_there: str, value: V) -> None:
        query = f"INSERT OR {if_there} INTO {self._table} VALUES (?, ?)"
        self._db.execute(query, (self._key, json.dumps(value, default=asdict)))


class History:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def seed(self, written: str, pending: bool = False) -> Row[str]:
        """The seed that was drawn in place of the league file's, or of none."""
        return Row(self._db, "seeds", str, written, pending)

    def graded_plan(self) -> Row[str]:
        """The digest of the plan on which the marks rest."""
        return Row(self._db, "graded_plan", str)

    def unshown_marks(self) -> Row[dict[str, float | str] | None]:
        """The marks before a grading that has not yet said what it changed."""
        return Row(self._db, "unshown_marks", dict[str, float | str] | None)

    def dealt(self, seed: str) -> Row[dict[str, list[Dealt]]]:
        """By entrant, its work when its deals were last shown, and then any that is newer."""
        return Row(self._db, "dealt", dict[str, list[Dealt]], seed)

    def worksheet(self, digest: str) -> Row[dict[str, float | None]]:
        """The marks with which a Moodle worksheet was first filled."""
        return Row(self._db, "worksheets", dict[str, float | None], digest)

    def override(self, person: str, points: float, reason: str | None) -> Row[str]:
        """The digest of the submission to which it was first applied."""
        return Row(self._db, "overrides", str, person, points, reason)

    def marking(self, name: str) -> Row[str]:
        """The digest of what we last wrote under this name in the marking folder."""
        return Row(self._db, "marking", str, name)

    def shown_flags(self, person: str) -> Row[tuple[str | None, list[Note]]]:
        """The digest of a student's submission, and its flags, before they were reviewed."""
        return Row(self._db, "shown_flags", tuple[str | None, list[Note]], person)
