"""What takes long to find out, and belongs to no results folder. It lives in the user's cache.

No student's work goes in, and no confined process can write there. A file's name has the hash of
its content, so one that is damaged is made again.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

_UNUSABLE = (OSError, RuntimeError)  # the latter if there is no home folder


def cached(recipe: str, make: Callable[[], bytes]) -> Path | None:
    """A file that holds what `make` gives. None if there is no safe place to keep it.

    `recipe` must name everything that the content depends on.
    """
    with contextlib.suppress(*_UNUSABLE):
        if folder := _private_folder():
            return _find(folder, recipe) or _add(folder, recipe, make())
    return None


def read_note(name: str) -> bytes | None:
    with contextlib.suppress(*_UNUSABLE):
        if (folder := _private_folder()) and (path := _find(folder, name)):
            return path.read_bytes()
    return None


def write_note(name: str, data: bytes) -> None:
    """It takes the place of the last note of that name."""
    with contextlib.suppress(*_UNUSABLE):
        if folder := _private_folder():
            while path := _find(folder, name):
                path.unlink()
            _add(folder, name, data)


def _find(folder: Path, name: str) -> Path | None:
    key = _hash(name.encode())
    for path in folder.glob(f"{key}-*"):
        if path.name == f"{key}-{_hash(path.read_bytes())}":
            return path
        path.unlink()
    return None


def _add(folder: Path, name: str, data: bytes) -> Path:
    with tempfile.TemporaryDirectory(dir=folder, prefix="partial-") as partial:
        staged = Path(partial, "file")
        staged.write_bytes(data)
        return staged.replace(folder / f"{_hash(name.encode())}-{_hash(data)}")


def _private_folder() -> Path | None:
    import platformdirs  # only now, since workers import this module and never ask

    folder = platformdirs.user_cache_path("cutcard", appauthor=False)
    folder.mkdir(0o700, parents=True, exist_ok=True)
    if sys.platform != "win32":
        facts = folder.stat()
        if facts.st_uid != os.geteuid() or facts.st_mode & 0o022:
            return None  # another user could put code in it
    return folder.resolve() if os.access(folder, os.W_OK) else None


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
