"""Get each match's footage in the quickest way: from the last report, or else on every core."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from cutcard.league.workers.spread import spread

from .cache import Cache
from .camera import Camera, Footage, Shot


class Studio(contextlib.ExitStack):
    """Leaving it ends its processes. If all went well, it also keeps the cache."""

    def __init__(self, folder: Path, site: Path, jobs: int, warn: Callable[[str], None]) -> None:
        super().__init__()
        self._folder, self._site, self._jobs, self._warn = folder, site, jobs, warn

    def footage(self, camera: Camera, shots: Iterable[Shot]) -> Iterator[tuple[Shot, Footage]]:
        cache = Cache(self._folder, self._site)
        self.push(lambda failure, *_: None if failure else cache.save())
        missing = []
        for shot in shots:
            if footage := cache.find(camera.key(shot), shot.file):
                yield shot, footage
            else:
                missing.append(shot)
        made = spread(camera.shoot, missing, self._jobs, self._warn)
        self.callback(made.close)
        for shot, footage in zip(missing, made, strict=True):
            cache.add(camera.key(shot), footage)
            yield shot, footage
