"""Files that take long to make, and are the same for every league. They live in the user's cache.

Nothing of a student's goes in, and no confined process can write there. A file's name has the
hash of its content, so one that is damaged is made again.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path


def cached(recipe: str, make: Callable[[], bytes]) -> Path | None:
    """A file that holds what `make` gives. None if there is no safe place to keep it.

    `recipe` must name everything that the content depends on.
    """
    with contextlib.suppress(OSError, RuntimeError):  # the latter if there is no home folder
        if folder := _private_folder():
            key = _hash(recipe.encode())
            for path in folder.glob(f"{key}-*"):
                if path.name == f"{key}-{_hash(path.read_bytes())}":
                    return path
                path.unlink()
            data = make()
            return _write_whole(folder / f"{key}-{_hash(data)}", data)
    return None


def _private_folder() -> Path | None:
    import platformdirs  # only now, since workers import this module and never ask

    folder = platformdirs.user_cache_path("cutcard", appauthor=False)
    folder.mkdir(0o700, parents=True, exist_ok=True)
    if sys.platform != "win32":
        facts = folder.stat()
        if facts.st_uid != os.geteuid() or facts.st_mode & 0o022:
            return None  # another user could put code in it
    return folder.resolve() if os.access(folder, os.W_OK) else None


def _write_whole(path: Path, data: bytes) -> Path:
    with tempfile.TemporaryDirectory(dir=path.parent, prefix="partial-") as partial:
        staged = Path(partial, "file")
        staged.write_bytes(data)
        return staged.replace(path)


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
