"""Write the site, and each student's private page, from a results folder."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable
from pathlib import Path

from cutcard.core.errors import ConfigError
from cutcard.store.folder import note_deals_shown
from cutcard.store.store import Store
from cutcard.store.writing import write_whole

from .identities import write_privately
from .pages import Site

PRIVATE = "private"
_MARKER = ".cutcard-report"
_PAGES = ("index.html", "replay.html", "stages.html", "season.html")


def build_report(
    folder: Path,
    to: Path,
    *,
    anonymous: bool = False,
    nicknames: bool = False,
    most_replays: int | None = None,
    warn: Callable[[str], None] = lambda _: None,
) -> None:
    private = folder / PRIVATE
    if private.resolve().is_relative_to(to.resolve()):
        raise ConfigError(f"{to} holds private results, such as the seed; give --to another folder")
    for name in (*_PAGES, "players", "replays", "assets"):
        if (to / name).exists() and not (to / _MARKER).exists():
            raise ConfigError(f"{to / name} is not from a cutcard report; give --to another folder")
    anonymous = anonymous or nicknames
    if anonymous and private.exists() and not (private / _MARKER).exists():
        raise ConfigError(f"{private} is not from a cutcard report; move it away")

    with Store(folder) as store:
        site = Site(store, anonymous, nicknames, most_replays, functools.cache(warn))
        seed = store.league().seed
        # An earlier report's pages may have the names that this one is meant to hide.
        for pattern in (*_PAGES, "players/*.html", "replays/*.js", "assets/games.js"):
            for stale in to.glob(pattern):
                stale.unlink()
        for name, text in itertools.chain([(_MARKER, "")], site.files()):
            if name.startswith("replays/"):
                note_deals_shown(folder, seed)
            write_whole(to / name, text.encode())
        if anonymous:
            private.mkdir(mode=0o700, exist_ok=True)
            for stale in private.glob("*.html"):
                stale.unlink()
            for name, text in itertools.chain([(_MARKER, "")], site.private_pages()):
                write_privately(private / name, text)
