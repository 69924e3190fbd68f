"""What the last report found by replaying, so that the next one need not replay it again.

The replays are large, and the earlier site has them already, so this keeps only their hashes.
Whatever has changed, in the cache, in that site or in the code, is simply made again.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
from pathlib import Path
from typing import Any

from cutcard.core.errors import RunnerError
from cutcard.files import write_whole

from .camera import Footage, loaded_modules

CACHE_FILE = "replays.cache"


class Cache:
    """It lies in the results folder, which is never within the site.

    Open it once the game is loaded, so that a game that is now found elsewhere is noticed.
    """

    def __init__(self, folder: Path, site: Path) -> None:
        self._path, self._site = folder / CACHE_FILE, site
        self._earlier: dict[str, Any] = {}
        self._entries: dict[str, Any] = {}
        self._modules: dict[str, str] = {}
        with contextlib.suppress(OSError, ValueError, TypeError):
            digest, _, body = self._path.read_bytes().partition(b"\n")
            if digest.decode() == _hash(body):
                modules, stamp, entries = json.loads(body)
                now = loaded_modules()
                if stamp == _stamp({name: now.get(name, modules[name]) for name in modules}):
                    self._modules, self._earlier = modules, entries

    def find(self, key: str, file: str) -> Footage | None:
        with contextlib.suppress(KeyError, OSError):
            digest, scores, warnings = self._earlier[key]
            script = (self._site / file).read_bytes() if digest else b""
            if not digest or digest == _hash(script):
                self._entries[key] = self._earlier[key]
                return Footage(script.decode(), scores, warnings, {})
        return None

    def add(self, key: str, footage: Footage) -> None:
        digest = footage.script and _hash(footage.script.encode())
        self._entries[key] = [digest, footage.scores, footage.warnings]
        self._modules |= footage.modules

    def save(self) -> None:
        body = json.dumps([self._modules, _stamp(self._modules), self._entries]).encode()
        with contextlib.suppress(RunnerError):  # the results may be on a disk that is read-only
            write_whole(self._path, f"{_hash(body)}\n".encode() + body, private=True)


def _stamp(modules: dict[str, str]) -> str:
    """A file goes by its size and time, as it does for Python's own bytecode."""
    stamps: list[object] = []
    for file in modules.values():
        with contextlib.suppress(OSError):
            facts = os.stat(file)
            stamps.append([file, facts.st_size, facts.st_mtime_ns])
    return _hash(json.dumps(stamps).encode())


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
