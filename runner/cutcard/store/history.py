"""What a folder remembers from one command to the next, apart from the league and its matches.

Terms, players and matches keep their first names, and are known again by their values. So a match
counts again whenever its deal, seats, files and terms are the same, whichever cutcard played it.
"""

import json
import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from cutcard.core.text import Note
from cutcard.match.blame import for_failure
from cutcard.match.spec import Terms, digest

from . import records
from .records import Dealt, EntrantRecord

V = TypeVar("V")
_NAMES = {
    "version": "the game's version",
    "handout": "the game's handout",
    "substitute": "`on_invalid_move`",
    "confined": "`sandbox`",
}


class Row(Generic[V]):
    """One value in a table of keys and values, which are both kept as JSON."""

    def __init__(self, db: sqlite3.Connection, table: str, kind: Any, *key: object) -> None:
        self._db, self._table, self._kind, self._key = db, table, kind, json.dumps(key)

    def get(self) -> V | None:
        query = f"SELECT value FROM {self._table} WHERE key = ?"
        row = self._db.execute(query, [self._key]).fetchone()
        return records.load(self._kind, row[0]) if row else None

    def set(self, value: V, if_there: str = "REPLACE") -> None:
        query = f"INSERT OR {if_there} INTO {self._table} VALUES (?, ?)"
        self._db.execute(query, (self._key, json.dumps(value, default=asdict)))

    def first(self, value: V) -> V:
        """The value that it was first given, which is this one if it had none."""
        self.set(value, if_there="IGNORE")
        return cast(V, self.get())

    def delete(self) -> None:
        self._db.execute(f"DELETE FROM {self._table} WHERE key = ?", [self._key])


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

    def deals(self, first_matches: list[str]) -> Row[int]:
        """How many deals were played in all by the work whose first deal had these matches."""
        return Row(self._db, "dealt", int, *first_matches)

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


class Names:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._terms: dict[str, str] = {}  # by today's digest
        self._versions: dict[str, str] = {}  # by entrant

    def of_terms(self, terms: Terms, default_rules: Mapping[str, Any] | None = None) -> str:
        if terms.digest not in self._terms:
            rows = self._db.execute(
                "SELECT digest, record FROM terms "
                "ORDER BY digest IN (SELECT terms FROM league) DESC, rowid DESC"
            ).fetchall()
            stored = ((name, records.load(Terms, text)) for name, text in rows)
            alike = (name for name, each in stored if not changes(each, terms, default_rules))
            name = self._terms[terms.digest] = next(alike, terms.digest)
            self._db.execute("REPLACE INTO terms VALUES (?, ?)", (name, records.dump(terms)))
        return self._terms[terms.digest]

    def of_entrant(self, entrant: EntrantRecord) -> EntrantRecord:
        """The entrant, with its version."""
        query = "SELECT record FROM versions WHERE id = ? ORDER BY rowid DESC"
        stored = (records.load(EntrantRecord, x) for (x,) in self._db.execute(query, [entrant.id]))
        earlier = next(filter(entrant.plays_as, list(stored)), None)
        entrant = replace(entrant, version=earlier.version if earlier else digest(entrant.identity))
        self._versions[entrant.id] = entrant.version
        row = (entrant.id, entrant.version, records.dump(entrant))
        self._db.execute("REPLACE INTO versions VALUES (?, ?, ?)", row)
        if earlier and earlier.program.failure != entrant.program.failure:
            self._reword_failure(entrant)
        return entrant

    def _reword_failure(self, entrant: EntrantRecord) -> None:
        """One that cannot start plays no differently for a new error, but must be shown that."""
        facts = dict.fromkeys(("quote", "advice")) | for_failure(entrant.program).facts
        self._db.execute(
            "UPDATE seats SET fault = json_patch(fault, ?) WHERE player = ? AND fault NOT NULL "
            "AND instr((SELECT line_up FROM matches WHERE id = match), ?)",
            (json.dumps({"facts": facts}), entrant.id, json.dumps([entrant.id, entrant.version])),
        )

    def of_match(self, terms: Terms, deal: str, players: Iterable[str]) -> str:
        key = (self.of_terms(terms), deal, self.line_up(players))
        query = "SELECT id FROM matches WHERE terms = ? AND deal = ? AND line_up = ?"
        row = self._db.execute(query, key).fetchone()
        return str(row[0]) if row else digest(*key)

    def line_up(self, players: Iterable[str]) -> str:
        return json.dumps([[id_, self._versions[id_]] for id_ in players])


def changes(earlier: Terms, now: Terms, defaults: Mapping[str, Any] | None = None) -> list[str]:
    """The settings that differ, which keep the earlier terms' matches from counting now.

    A game may have gained an option since. It was then at its value in `defaults`.
    """
    # A release did not record which games a plugin gives, but the same source gives the same.
    others = [each.content for each in now.plugins if now.game not in each.games]
    earlier = replace(earlier, plugins=tuple(x for x in earlier.plugins if x.content not in others))
    old, new = _named_parts(earlier, defaults or {}), _named_parts(now, defaults or {})
    return [name for name in old | new if old.get(name) != new.get(name)] + [
        f"a data file of {Path(plugin.path).name}"
        for was, plugin in zip(earlier.game_plugins, now.game_plugins, strict=False)
        if was.with_data and was.content == plugin.content and was.with_data != plugin.with_data
    ]


def _named_parts(terms: Terms, defaults: Mapping[str, Any]) -> dict[str, object]:
    fields = {key: value for key, value in asdict(terms).items() if key != "plugins"}
    fields |= fields.pop("setup")
    fields["rules"] = {**defaults, **fields["rules"]}
    for section in ("rules", "limits"):
        fields |= {f"{section}.{key}": value for key, value in fields.pop(section).items()}
    del fields["limits.build"], fields["limits.log"]  # which decide no match
    parts = {_NAMES.get(key, f"`{key}`"): value for key, value in fields.items()}
    for plugin in terms.game_plugins:
        what = "source or handout" if plugin.bundle else "source"
        parts[f"the {what} of {Path(plugin.path).name}"] = plugin.content
    as_stored: dict[str, object] = json.loads(json.dumps(parts))  # where a tuple is a list
    return as_stored
