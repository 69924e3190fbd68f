"""Keep what is slow to work out. Nothing that happens to a cache changes a result."""

import contextlib
import hashlib
import os
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

from cutcard import __version__

_CODE = (".py", ".java", ".c", ".h", ".json", ".toml", ".yaml", ".txt")


@cache
def code_version() -> str:
    """With a hash of the code, since two checkouts may share a version and not their rules."""
    package, code = Path(__file__).parent, hashlib.sha256()
    for path in sorted(package.rglob("*")):
        if path.suffix in _CODE and "_samples" not in path.relative_to(package).parts:
            code.update(path.read_text(encoding="utf-8").encode())
    return f"{__version__} ({code.hexdigest()[:8]})"


class Cache:
    """One value for each key, which is made again if it is damaged or its stamp has changed.

    A key is anything with a lasting `repr`. Between them, the key and the stamp must name all
    that the value depends on. The usual stamp is cutcard's own code. A cache that has no folder,
    or cannot write to it, keeps nothing.
    """

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder

    def memo(self, key: object, make: Callable[[], bytes], stamp: object = None) -> bytes:
        if (data := self.get(key, stamp)) is None:
            self.put(key, data := make(), stamp)
        return data

    def get(self, key: object, stamp: object = None) -> bytes | None:
        with contextlib.suppress(OSError):
            for path in self._files(key):
                if path == self.path(key, data := path.read_bytes(), stamp):
                    return data
        return None

    def put(self, key: object, data: bytes, stamp: object = None) -> None:
        with contextlib.suppress(OSError):
            if path := self.path(key, data, stamp):
                path.parents[1].mkdir(0o700, exist_ok=True)
                path.parent.mkdir(exist_ok=True)
                with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
                    file.write(data)
                os.replace(file.name, path)
                for other in set(self._files(key)) - {path}:
                    other.unlink()

    def path(self, key: object, data: bytes, stamp: object = None) -> Path | None:
        """Where a value is kept. Its name is a hash of it, which is how damage shows."""
        name = _hash([hashlib.sha256(data).digest(), code_version() if stamp is None else stamp])
        return self._folder and self._folder / _hash(key) / f"{name}.kept"

    def _files(self, key: object) -> list[Path]:
        return list((self._folder / _hash(key)).glob("*.kept")) if self._folder else []


def users_cache() -> Cache:
    """For what belongs to no results folder. No student's work goes in, and no player can write."""
    import platformdirs  # only now, since workers import this module and never ask

    try:
        folder = platformdirs.user_cache_path("cutcard", appauthor=False)
        folder.mkdir(0o700, parents=True, exist_ok=True)
        facts = folder.stat()
    except (OSError, RuntimeError):  # the latter if there is no home folder
        return Cache(None)
    if sys.platform != "win32" and (facts.st_uid != os.geteuid() or facts.st_mode & 0o022):
        return Cache(None)  # another user could put code in it
    return Cache(folder.resolve())


def _hash(thing: object) -> str:
    return hashlib.sha256(repr(thing).encode()).hexdigest()[:32]
