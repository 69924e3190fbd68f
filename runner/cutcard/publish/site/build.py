"""Write the site, and each student's private page, from a results folder."""

import contextlib
import os
import re
from pathlib import Path
from urllib.parse import quote

from cutcard.core.context import Context
from cutcard.core.errors import ConfigError
from cutcard.files import Draft, staged, write_whole
from cutcard.store.series import note_deals_shown
from cutcard.store.store import Store

from .identities import LIST_FILE, alias_list
from .pages import Site
from .replays import KeptReplays
from .results import read_results

PRIVATE = "private"
_MARKER = ".cutcard-report"
_PAGES = ("index.html", "replay.html", "pair.html", "stages.html", "season.html")
_FOLDERS = ("players", "replays", "assets")


def build_report(
    folder: Path,
    to: Path,
    context: Context | None = None,
    *,
    anonymous: bool = True,
    nicknames: bool = False,
    most_replays: int | None = None,
    url: str | None = None,
) -> None:
    """`url` is where the site will be published, for the private pages to link to."""
    if url is not None and not re.fullmatch(r"https?://[^\s/?#]+[^\s?#]*", url, re.IGNORECASE):
        raise ConfigError(
            f"--url must be an address such as https://example.edu/league, not {url!r}"
        )
    private = folder / PRIVATE
    if private.resolve().is_relative_to(to.resolve()):
        raise ConfigError(f"{to} holds private results, such as the seed; give --to another folder")
    for name in (*_PAGES, *_FOLDERS):
        if (to / name).exists() and not (to / _MARKER).exists():
            raise ConfigError(f"{to / name} is not from a cutcard report; give --to another folder")
    anonymous = anonymous or nicknames
    if anonymous and private.exists() and not (private / _MARKER).exists():
        raise ConfigError(f"{private} is not from a cutcard report; move it away")

    context, kept = context or Context(), KeptReplays(folder, to)
    with Store(folder) as store, contextlib.ExitStack() as stack:
        results = read_results(store, anonymous, nicknames)
        site = Site(store, results, most_replays, context)
        draft = stack.enter_context(_claimed(to))
        # An earlier report's pages may have the names that this one is meant to hide.
        draft.remove(*_PAGES, "players/*.html", "players/*.js", "replays/*.js", "assets/games.js")
        draft.show_at_once(*_FOLDERS)
        for name, text in stack.enter_context(contextlib.closing(site.files(kept))):
            draft.write(name, text.encode())
        note_deals_shown(store)  # even without replays, since a log or a fault can show them
        if anonymous:
            address = url or quote(os.path.relpath(to.resolve(), private.resolve()))
            pages = dict(site.private_pages(address.removesuffix("index.html").rstrip("/") + "/"))
            aliases = alias_list(results.summary, results.who)
            write_whole(folder / LIST_FILE, aliases.encode(), private=True)
            draft = stack.enter_context(_claimed(private, private=True))
            draft.remove("*.html")
            for name, text in pages.items():
                draft.write(name, text.encode())
    kept.save()


def _claimed(folder: Path, private: bool = False) -> contextlib.AbstractContextManager[Draft]:
    """The marker comes first, so that the next report accepts what a killed one leaves."""
    write_whole(folder / _MARKER, b"", private)
    return staged(folder, private)
