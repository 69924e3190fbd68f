"""Write the site, and each student's private page, from a results folder."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

from cutcard.core.context import Progress
from cutcard.core.errors import ConfigError
from cutcard.league.workers.pool import usable_cores
from cutcard.store.folder import note_deals_shown
from cutcard.store.store import Store
from cutcard.store.writing import replacing, write_whole

from .identities import LIST_FILE
from .pages import Site
from .studio import Studio

PRIVATE = "private"
_MARKER = ".cutcard-report"
_PAGES = ("index.html", "replay.html", "pair.html", "stages.html", "season.html")


def build_report(
    folder: Path,
    to: Path,
    *,
    anonymous: bool = False,
    nicknames: bool = False,
    most_replays: int | None = None,
    url: str | None = None,
    jobs: int | None = None,
    progress: Progress = lambda *_: None,
    warn: Callable[[str], None] = lambda _: None,
) -> None:
    """`url` is where the site will be published, for the private pages to link to."""
    if url is not None and not re.fullmatch(r"https?://[^\s/?#]+[^\s?#]*", url, re.IGNORECASE):
        raise ConfigError(
            f"--url must be an address such as https://example.edu/league, not {url!r}"
        )
    private = folder / PRIVATE
    if private.resolve().is_relative_to(to.resolve()):
        raise ConfigError(f"{to} holds private results, such as the seed; give --to another folder")
    for name in (*_PAGES, "players", "replays", "assets"):
        if (to / name).exists() and not (to / _MARKER).exists():
            raise ConfigError(f"{to / name} is not from a cutcard report; give --to another folder")
    anonymous = anonymous or nicknames
    if anonymous and private.exists() and not (private / _MARKER).exists():
        raise ConfigError(f"{private} is not from a cutcard report; move it away")

    warn = functools.cache(warn)
    studio = Studio(folder, to, jobs or usable_cores(), warn)
    with Store(folder) as store, studio, replacing() as changes:
        site = Site(store, anonymous, nicknames, most_replays, warn)
        # At once, so that the next report accepts what this one leaves if it is killed.
        write_whole(to / _MARKER, b"")
        # An earlier report's pages may have the names that this one is meant to hide.
        for pattern in (
            *_PAGES,
            "players/*.html",
            "players/*.js",
            "replays/*.js",
            "assets/games.js",
        ):
            changes.remove(to, pattern)
        shows_deals = False
        for name, text in site.files(studio, progress):
            changes.write(to / name, text.encode())
            shows_deals |= name.startswith("replays/")
        if anonymous:
            changes.write(folder / LIST_FILE, site.alias_list().encode(), private=True)
            changes.remove(private, "*.html")
            address = url or quote(os.path.relpath(to.resolve(), private.resolve()))
            pages = site.private_pages(address.removesuffix("index.html").rstrip("/") + "/")
            for name, text in [(_MARKER, ""), *pages]:
                changes.write(private / name, text.encode(), private=True)
        if shows_deals:
            note_deals_shown(folder, store.league().seed)
