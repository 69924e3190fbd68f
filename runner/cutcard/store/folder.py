"""Where a results folder is, how to be the only run in it, and how to open its database.

The journal is the classic one, because WAL fails on network home folders.
"""

import contextlib
import hashlib
import re
import sqlite3
from collections.abc import Collection, Iterator
from pathlib import Path

from cutcard.core.text import ConfigError, CutcardError, RunnerError, worded

from . import migrations
from .records import Damaged, Newer

FILE_NAME = "results.sqlite"
SNAPSHOTS = "snapshots"
FORMAT = 4
_APPLICATION_ID = 0x43555443  # "CUTC"
_PATIENCE = 120  # seconds to wait while a reader or the writer has the file
MARKS = "grades.json"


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
            tables = Path(__file__).with_name("schema.sql").read_text("utf-8")
            stamp = f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT};"
            db.executescript(f"BEGIN; {tables} {stamp} COMMIT;")
        elif version < FORMAT:
            if not writing:
                with contextlib.closing(db) as original:
                    db = sqlite3.connect("", isolation_level=None)
                    original.backup(db)
            migrations.migrate(db, version, folder / SNAPSHOTS if writing else None)
    except (sqlite3.Error, CutcardError, Damaged, Newer) as error:
        db.close()
        raise (error if isinstance(error, CutcardError) else explain(error, path)) from None
    return db


def _check(db: sqlite3.Connection, path: Path, writing: bool) -> int:
    """The file's format, or 0 if it is empty."""
    if not db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
        if writing:
            return 0
        raise ConfigError(f"{path.parent} holds no results yet")
    if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise ConfigError(f"{path} is not a cutcard store; use another folder")
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT:
        raise explain(Newer(f"format {version}; this one reads up to {FORMAT}"), path)
    if writing and (verdict := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
        raise sqlite3.DatabaseError(verdict.splitlines()[-1])
    return version


def explain(error: Exception, path: Path) -> CutcardError:
    if isinstance(error, Newer):
        return ConfigError(worded("store_newer", path=path, error=error))
    code = getattr(error, "sqlite_errorname", "")
    kept = "Finished matches are kept: put that right, and run the same command to resume"
    if code.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
        return RunnerError(f"cannot write {path}: the disk is full or failing. {kept}")
    if code.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM", "SQLITE_BUSY")):
        return RunnerError(f"cannot use {path}: {error}. {kept}")
    return RunnerError(worded("store_damaged", path=path, error=error))


def results_beside(file: Path) -> Path:
    return file.parent / "results" / file.stem


def results_at(path: Path) -> Path:
    """The results folder that a user means by the folder, its database or the league file."""
    if not path.is_file():
        return path
    return path.parent if path.name == FILE_NAME else results_beside(path)


def file_stems(ids: Collection[str]) -> dict[str, str]:
    """A file name for each id that is safe, and distinct even where letter case is not."""
    folded = [id_.casefold() for id_ in ids]
    stems = {}
    for id_ in ids:
        safe = re.sub(r"^[.\-]|[^\w.@\-]", "_", id_)[:50]
        if safe != id_ or folded.count(id_.casefold()) > 1:
            safe += "-" + hashlib.sha256(id_.encode()).hexdigest()[:8]
        stems[id_] = safe
    return stems


@contextlib.contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Be the only run in `folder`. SQLite's lock works on every system, and dies with us."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = sqlite3.connect(folder / "lock", timeout=0, isolation_level=None)
    except (OSError, sqlite3.Error) as error:
        reason = getattr(error, "strerror", None) or error
        raise ConfigError(f"cannot keep results in {folder}: {reason}; give --out") from None
    with contextlib.closing(lock):
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            if error.sqlite_errorname != "SQLITE_BUSY":
                raise RunnerError(f"cannot lock {folder / 'lock'}: {error}") from None
            raise ConfigError(worded("folder_in_use", folder=folder)) from None
        yield
