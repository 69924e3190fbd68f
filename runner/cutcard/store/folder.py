"""Where a results folder is, and what lies in it beside the database."""

import contextlib
import hashlib
import re
import sqlite3
from collections.abc import Collection, Iterator
from pathlib import Path

from cutcard.core.errors import ConfigError, RunnerError

from .database import FILE_NAME
from .database import SNAPSHOTS as SNAPSHOTS

MARKS = "grades.json"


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
            advice = "wait for it, or give another --out"
            raise ConfigError(f"another cutcard is running in {folder}; {advice}") from None
        yield
