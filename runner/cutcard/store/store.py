"""The results of a folder, in SQLite. No other module knows its tables.

Invariants:
- A match is stored whole or not at all, under the hash of its spec, and is never deleted.
- The plan lists the matches of the league that was last run here. Only those count.
- The league, its entrants and its plan are replaced together, in one transaction.

The journal is the classic one, because WAL fails on network home folders.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

from cutcard.core.errors import ConfigError, Fault, RunnerError
from cutcard.core.mistakes import Mistake, Mistakes
from cutcard.core.referee import Substitutions
from cutcard.match.result import MatchResult, SeatResult, Usage
from cutcard.match.spec import Terms

from . import records
from .records import EntrantRecord, LeagueRecord

FILE_NAME = "results.sqlite"
SCHEMA_VERSION = 1
_APPLICATION_ID = 0x43555443  # "CUTC"
_SCHEMA = f"""
BEGIN;
CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE entrants (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, record TEXT NOT NULL);
CREATE TABLE plan (position INTEGER PRIMARY KEY, match TEXT NOT NULL, sample INTEGER NOT NULL);
CREATE INDEX plan_by_match ON plan (match);
CREATE TABLE terms (digest TEXT PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE matches (
    id TEXT PRIMARY KEY, terms TEXT NOT NULL, deal TEXT NOT NULL, guards TEXT NOT NULL,
    moves BLOB NOT NULL
);
CREATE TABLE seats (
    match TEXT NOT NULL, seat INTEGER NOT NULL, player TEXT NOT NULL, name TEXT,
    score REAL NOT NULL, luck REAL, fault TEXT, substitutions TEXT, usage TEXT NOT NULL,
    mistakes BLOB, log BLOB, PRIMARY KEY (match, seat)
);
CREATE INDEX seats_by_player ON seats (player);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""
_PATIENCE = 120  # seconds to wait while a reader or the writer has the file


class SeatRow(NamedTuple):
    """A seat of a match that counts, without the bulky parts."""

    match: str
    sample: int
    seat: int
    player: str
    name: str | None
    score: float
    luck: float | None
    fault: Fault | None
    substitutions: Substitutions | None
    stored_usage: str

    def scored(self, adjusted: bool) -> float:
        """The score that ranks."""
        return self.score - (self.luck or 0.0) * adjusted

    @property
    def usage(self) -> Usage:
        return records.load_usage(self.stored_usage)


class Store:
    """Use it in a `with` block, which turns SQLite's errors into messages."""

    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self.folder = folder
        self._path = folder / FILE_NAME
        if not create and not self._path.is_file():
            raise ConfigError(f"{folder} holds no results; `cutcard run` makes them")
        try:
            if create and not self._path.exists():
                self._path.touch(0o600)  # it holds the seed, and the folder may be a shared one
            address = f"{self._path.absolute().as_uri()}?mode={'rwc' if create else 'rw'}"
            self._db = sqlite3.connect(address, uri=True, timeout=_PATIENCE, isolation_level=None)
        except OSError as error:
            raise RunnerError(f"cannot write {self._path}: {error.strerror}") from None
        except sqlite3.Error as error:
            raise self._explain(error) from None
        with contextlib.ExitStack() as on_failure:
            on_failure.push(self)
            self._check(create)
            on_failure.pop_all()

    def _check(self, create: bool) -> None:
        if create and not self._one("SELECT count(*) FROM sqlite_master"):
            self._db.executescript(_SCHEMA)
        version = self._one("PRAGMA user_version")
        if version == 0 and not self._one("SELECT count(*) FROM sqlite_master"):
            raise ConfigError(f"{self.folder} holds no results yet")
        if self._one("PRAGMA application_id") != _APPLICATION_ID:
            raise ConfigError(f"{self._path} is not a cutcard store; use another folder")
        if version > SCHEMA_VERSION:
            raise ConfigError(
                f"{self._path} was written by a newer cutcard (format {version}; this one reads "
                f"up to {SCHEMA_VERSION}). Upgrade cutcard; the file has not been changed"
            )
        if create and (verdict := self._one("PRAGMA quick_check(1)")) != "ok":
            raise sqlite3.DatabaseError(verdict.splitlines()[-1])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._db.close()
        if isinstance(error, sqlite3.Error | zlib.error | json.JSONDecodeError):
            raise self._explain(error) from None

    def _explain(self, error: Exception) -> RunnerError:
        code = getattr(error, "sqlite_errorname", "")
        kept = "Finished matches are kept: put that right, and run the same command to resume"
        if code.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            return RunnerError(f"cannot write {self._path}: the disk is full or failing. {kept}")
        if code.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM", "SQLITE_BUSY")):
            return RunnerError(f"cannot use {self._path}: {error}. {kept}")
        return RunnerError(
            f"{self._path} is damaged ({error}), and has been left as it is. "
            "Restore a copy, or play the league again in another folder with --out"
        )

    def _one(self, query: str, *values: object) -> Any:
        row = self._db.execute(query, values).fetchone()
        return row[0] if row else None

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    @contextlib.contextmanager
    def at_one_moment(self) -> Iterator[None]:
        """Reads inside this agree with each other. A run waits meanwhile, so be brief."""
        self._db.execute("SAVEPOINT reading")
        yield
        self._db.execute("RELEASE reading")

    # Writing

    def set_note(self, key: str, value: str | None) -> None:
        self._db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (key, value))

    def begin_league(
        self,
        league: LeagueRecord,
        entrants: Iterable[EntrantRecord],
        plan: Iterable[tuple[str, int]],
    ) -> None:
        with self._writing():
            self.set_note("league", records.dump(league))
            terms = (league.terms.digest, records.dump(league.terms))
            self._db.execute("INSERT OR IGNORE INTO terms VALUES (?, ?)", terms)
            self._db.execute("DELETE FROM entrants")
            rows = ((each.id, records.dump(each)) for each in entrants)
            self._db.executemany("INSERT INTO entrants (id, record) VALUES (?, ?)", rows)
            self._db.execute("DELETE FROM plan")
            self._db.executemany("INSERT INTO plan (match, sample) VALUES (?, ?)", plan)

    def add(self, terms: Terms, results: Iterable[MatchResult]) -> None:
        with self._writing():
            for result in results:
                self._db.execute(
                    "INSERT OR REPLACE INTO matches VALUES (?, ?, ?, ?, ?)",
                    (result.id, terms.digest, result.deal, " ".join(result.guards), result.moves),
                )
                self._db.executemany(
                    "INSERT OR REPLACE INTO seats VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    [(result.id, n, *_seat_columns(s)) for n, s in enumerate(result.seats, 1)],
                )

    def set_luck(self, luck: Mapping[str, Mapping[int, float]]) -> None:
        rows = [(x, match, seat) for match, seats in luck.items() for seat, x in seats.items()]
        with self._writing():
            self._db.executemany("UPDATE seats SET luck = ? WHERE match = ? AND seat = ?", rows)

    # Reading

    def note(self, key: str) -> str | None:
        value: str | None = self._one("SELECT value FROM notes WHERE key = ?", key)
        return value

    def league(self) -> LeagueRecord:
        text = self.note("league")
        if text is None:
            raise ConfigError(f"{self.folder} holds no results yet")
        return records.load_league(text)

    def entrants(self) -> dict[str, EntrantRecord]:
        rows = self._db.execute("SELECT id, record FROM entrants ORDER BY position")
        return {id_: records.load_entrant(record) for id_, record in rows}

    def planned(self) -> int:
        return int(self._one("SELECT count(*) FROM plan"))

    def plan_digest(self) -> str:
        matches = self._db.execute("SELECT match FROM plan ORDER BY position")
        return hashlib.sha256("".join(match for (match,) in matches).encode()).hexdigest()

    def played(self) -> dict[str, frozenset[str]]:
        """The matches that count and are stored, in order, each with the guards that it had."""
        sets: dict[str, frozenset[str]] = {}
        rows = self._db.execute(
            "SELECT id, guards FROM plan JOIN matches ON id = match ORDER BY position"
        )
        return {id_: sets.setdefault(guards, frozenset(guards.split())) for id_, guards in rows}

    def seats(self, player: str | None = None) -> Iterator[SeatRow]:
        """The seats of the matches that count, in the plan's order."""
        rows = self._db.execute(
            "SELECT match, sample, seat, player, name, score, luck, fault, substitutions, usage "
            "FROM plan JOIN seats USING (match) "
            + ("WHERE player = ? " if player is not None else "")
            + "ORDER BY position, seat",
            () if player is None else (player,),
        )
        for *plain, fault, substitutions, usage in rows:
            loaded = (records.load_fault(fault), records.load_substitutions(substitutions), usage)
            yield SeatRow._make((*plain, *loaded))

    def lacking_luck(self) -> list[str]:
        query = "SELECT match FROM plan JOIN seats USING (match) WHERE seat = 1 AND luck IS NULL"
        return [match for (match,) in self._db.execute(query)]

    def mistakes(self, player: str, most: int) -> tuple[Mistake, ...]:
        """A player's costliest, over the matches that count."""
        total = Mistakes()
        query = "SELECT mistakes FROM seats JOIN plan USING (match) WHERE player = ?"
        for (data,) in self._db.execute(query, (player,)).fetchall():
            total.extend(_mistakes_from(data))
        return total.costliest(most)

    def first_log(self, player: str) -> tuple[str, str] | None:
        """A match's id and the player's log in it, from a match with a fault if there is one."""
        row = self._db.execute(
            "SELECT match, log FROM seats JOIN plan USING (match) WHERE player = ? "
            "AND log IS NOT NULL ORDER BY fault IS NULL, position LIMIT 1",
            (player,),
        ).fetchone()
        return (row[0], _unpack(row[1])) if row else None

    def find_match(self, prefix: str) -> str:
        """The id of the one stored match that starts with `prefix`."""
        rows = self._db.execute(
            "SELECT id FROM matches WHERE id >= ?1 AND id < ?1 || 'g' LIMIT 2", (prefix.lower(),)
        ).fetchall()
        if len(rows) != 1:
            which = (
                "more than one match starts" if rows else "no stored match has an id that starts"
            )
            raise ConfigError(f"{which} with {prefix}; `cutcard replay {self.folder}` lists them")
        return str(rows[0][0])

    def match(self, id_: str) -> tuple[Terms, MatchResult]:
        terms, deal, guards, moves = self._db.execute(
            "SELECT record, deal, guards, moves FROM matches JOIN terms ON terms = digest "
            "WHERE id = ?",
            (id_,),
        ).fetchone()
        rows = self._db.execute(
            "SELECT player, name, score, luck, fault, substitutions, usage, mistakes, log "
            "FROM seats WHERE match = ? ORDER BY seat",
            (id_,),
        )
        seats = tuple(_seat_from(*row) for row in rows)
        result = MatchResult(id_, deal, seats, moves, tuple(guards.split()))
        return records.load_terms(json.loads(terms)), result


def _seat_columns(seat: SeatResult) -> tuple[object, ...]:
    parts = map(records.dump, (seat.fault, seat.substitutions, seat.usage))
    mistakes = _pack(json.dumps(seat.mistakes) if seat.mistakes else "")
    return (seat.player, seat.name, seat.score, seat.luck, *parts, mistakes, _pack(seat.log))


def _pack(text: str) -> bytes | None:
    return zlib.compress(text.encode(), 1) if text else None


def _unpack(data: bytes | None) -> str:
    return zlib.decompress(data).decode() if data else ""


def _mistakes_from(data: bytes | None) -> tuple[Mistake, ...]:
    return tuple(map(Mistake._make, json.loads(_unpack(data) or "[]")))


def _seat_from(
    player: str,
    name: str | None,
    score: float,
    luck: float | None,
    fault: str | None,
    substitutions: str | None,
    usage: str,
    mistakes: bytes | None,
    log: bytes | None,
) -> SeatResult:
    return SeatResult(
        player,
        name,
        score,
        records.load_fault(fault),
        records.load_substitutions(substitutions),
        records.load_usage(usage),
        _unpack(log),
        luck,
        _mistakes_from(mistakes),
    )
