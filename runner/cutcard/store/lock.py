"""One run at a time in a results folder."""

from __future__ import annotations

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from cutcard.core.errors import ConfigError, RunnerError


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
            raise ConfigError(
                f"another cutcard is running in {folder}; wait for it, or give another --out"
            ) from None
        yield
