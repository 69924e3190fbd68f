"""One self-contained page that replays what `play` or `compare` has played."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

import jinja2

from cutcard import __version__
from cutcard.core import Game, Setup
from cutcard.core.errors import ConfigError
from cutcard.files import write_whole
from cutcard.match.replay import replay
from cutcard.match.result import MatchResult
from cutcard.match.spec import Terms

from .frames import Film
from .identities import Identity

_HERE = Path(__file__).parent
_SCRIPTS = ("boards.js", "drawing.js", "timeline.js", "replay.js")
_MOST_SEAT_ROUNDS = 120_000  # of one match


def check_page(path: Path, setup: Setup) -> None:
    """Before anything is played. A forgotten FILE must not cost a student the next argument."""
    if path.is_file() and path.suffix.lower() not in (".html", ".htm"):
        raise ConfigError(f"--html would overwrite {path}; give a name that ends in .html")
    if path.exists() and not path.is_file():
        raise ConfigError(f"--html takes a file, and {path} is not one")
    if setup.rounds > (most := _MOST_SEAT_ROUNDS // setup.seats):
        raise ConfigError(f"--html can show {most:,} rounds at this table, not {setup.rounds:,}")


def write_page(
    path: Path,
    game: Game,
    terms: Terms,
    matches: Sequence[tuple[str, MatchResult]],
    lead: str,
    warn: Callable[[str], None],
) -> None:
    """Each match has a title, and the page opens at the first."""
    films = []
    for title, result in matches:
        who = {x.player: Identity(x.player.rpartition(":")[2], "", None) for x in result.seats}
        film = Film(result, terms, game, who, False, warn)
        replay(result, terms, game, film.add)
        # With no "<" in it, a player's text cannot end the element that holds it.
        films.append((result.id, title, film.json().replace("<", "\\u003c")))
    script = "".join((_HERE / "static" / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader([_HERE / "templates", _HERE / "static"]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    page = templates.get_template("own_replays.html").render(
        game=game.name,
        lead=lead,
        films=films,
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=__version__,
    )
    write_whole(path, page.encode(errors="backslashreplace"))
