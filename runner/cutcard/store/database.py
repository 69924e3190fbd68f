"""Open a folder's SQLite file in today's format, or say why it cannot be used.

The journal is the classic one, because WAL fails on network home folders.
"""

import sqlite3
from pathlib import Path
from typing import Any

from cutcard.core.errors import ConfigError, CutcardError, RunnerError

from . import history, migrations
from .records import Damaged, Newer

FILE_NAME = "results.sqlite"
SNAPSHOTS = "snapshots"
FORMAT = 4
_APPLICATION_ID = 0x43555443  # "CUTC"
_TABLES = f"""
CREATE TABLE league (
    record TEXT NOT NULL, ended INTEGER NOT NULL, contest TEXT, terms TEXT, plan TEXT, run TEXT
);
CREATE TABLE entrants (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, record TEXT NOT NULL);
CREATE TABLE plan (
    position INTEGER PRIMARY KEY, match TEXT NOT NULL, sample INTEGER NOT NULL,
    stage INTEGER NOT NULL DEFAULT 0, table_number INTEGER, seating TEXT
);
CREATE INDEX plan_by_match ON plan (match);
CREATE TABLE terms (digest TEXT PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE matches (
    id TEXT PRIMARY KEY, terms TEXT NOT NULL, deal TEXT NOT NULL, guards TEXT NOT NULL,
    moves BLOB NOT NULL, line_up TEXT
);
CREATE INDEX matches_by_line_up ON matches (deal, line_up);
CREATE TABLE versions (id TEXT, version TEXT, record TEXT, PRIMARY KEY (id, version));
CREATE TABLE seats (
    match TEXT NOT NULL, seat INTEGER NOT NULL, player TEXT NOT NULL, name TEXT,
    score REAL NOT NULL, luck REAL, fault TEXT, substitutions TEXT, usage TEXT NOT NULL,
    mistakes BLOB, log BLOB, per_bet REAL, mean_bet REAL, PRIMARY KEY (match, seat)
);
CREATE INDEX seats_by_player ON seats (player);
CREATE TABLE season (position INTEGER PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE season_matches (match TEXT PRIMARY KEY, night INTEGER NOT NULL);
{history.TABLES}
PRAGMA application_id = {_APPLICATION_ID};
"""
_PATIENCE = 120  # seconds to wait while a reader or the writer has the file


def connect(folder: Path, writing: bool) -> sqlite3.Connection:
    """Only a writer migrates the file. A reader migrates a copy, so that it changes nothing."""
    path = folder / FILE_NAME
    if not writing and not path.is_file():
        if folder.suffix in (".yaml", ".yml") and not folder.exists():
            raise ConfigError(f"there is no file {folder}")
        raise ConfigError(f"{folder} holds no results; `cutcard run` makes them")
    try:
        if not path.exists():
            path.touch(0o600)  # it holds the seed, and the folder may be a shared one
        db = sqlite3.connect(path.absolute(), timeout=_PATIENCE, isolation_level=None)
    except OSError as error:
        raise RunnerError(f"cannot write {path}: {error.strerror}") from None
    except sqlite3.Error as error:
        raise explain(error, path) from None
    try:
        version = _check(db, path, writing)
        if version == 0:
            db.executescript(f"BEGIN; {_TABLES} PRAGMA user_version = {FORMAT}; COMMIT;")
        elif version < FORMAT:
            db = db if writing else _temporary_copy(db)
            migrations.migrate(db, version, folder / SNAPSHOTS if writing else None)
    except (sqlite3.Error, CutcardError, Damaged, Newer) as error:
        db.close()
        raise (error if isinstance(error, CutcardError) else explain(error, path)) from None
    return db


def _temporary_copy(db: sqlite3.Connection) -> sqlite3.Connection:
    copy = sqlite3.connect("", isolation_level=None)
    db.backup(copy)
    db.close()
    return copy


def _check(db: sqlite3.Connection, path: Path, writing: bool) -> int:
    """The file's format, or 0 if it is empty."""

    def ask(query: str) -> Any:
        return db.execute(query).fetchone()[0]

    if not ask("SELECT count(*) FROM sqlite_master"):
        if writing:
            return 0
        raise ConfigError(f"{path.parent} holds no results yet")
    if ask("PRAGMA application_id") != _APPLICATION_ID:
        raise ConfigError(f"{path} is not a cutcard store; use another folder")
    version: int = ask("PRAGMA user_version")
    if version > FORMAT:
        raise explain(Newer(f"format {version}; this one reads up to {FORMAT}"), path)
    if writing and (verdict := ask("PRAGMA quick_check(1)")) != "ok":
        raise sqlite3.DatabaseError(verdict.splitlines()[-1])
    return version


def explain(error: Exception, path: Path) -> CutcardError:
    if isinstance(error, Newer):
        return ConfigError(
            f"{path} was written by a newer cutcard ({error}). "
            "Upgrade cutcard; the file has not been changed"
        )
    code = getattr(error, "sqlite_errorname", "")
    kept = "Finished matches are kept: put that right, and run the same command to resume"
    if code.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
        return RunnerError(f"cannot write {path}: the disk is full or failing. {kept}")
    if code.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM", "SQLITE_BUSY")):
        return RunnerError(f"cannot use {path}: {error}. {kept}")
    return RunnerError(
        f"{path} is damaged ({error}), and has been left as it is. "
        "Restore a copy, or play the league again in another folder with --out"
    )
