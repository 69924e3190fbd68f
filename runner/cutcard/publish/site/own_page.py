"""One self-contained page that replays what `play` or `compare` has played."""

from collections.abc import Sequence
from pathlib import Path

from cutcard.core import Setup
from cutcard.core.text import ConfigError, Note, Notes
from cutcard.files import write_whole
from cutcard.league.league import League
from cutcard.match.result import MatchResult
from cutcard.publish.templating import render

from .frames import PrintedByRound, Task
from .identities import Identity
from .replays import MOST_SEAT_ROUNDS, replay_task

Titled = Sequence[tuple[str, MatchResult]]


def page_at(given: str | None, setup: Setup) -> Path | None:
    """Ask before playing. A forgotten FILE must not cost a student the next argument."""
    if given is None:
        return None
    if (path := Path(given)).is_file() and path.suffix.lower() not in (".html", ".htm"):
        raise ConfigError(f"--html would overwrite {path}; give a name that ends in .html")
    if path.exists() and not path.is_file():
        raise ConfigError(f"--html takes a file, and {path} is not one")
    if setup.rounds > (most := MOST_SEAT_ROUNDS // setup.seats):
        raise ConfigError(f"--html can show {most:,} rounds at this table, not {setup.rounds:,}")
    return path


def write_replays(
    path: Path, league: League, matches: Titled, lead: str, notes: Notes, printed: PrintedByRound
) -> None:
    """The page opens at the first match."""
    game, replays = league.game, []
    for title, result in matches:
        who = {x.player: Identity(x.player.rpartition(":")[2], "", None) for x in result.seats}
        task = Task(league.terms, result, who, anonymous=False, is_included=True, printed=printed)
        script, _, errors = replay_task(game, task)
        notes.add(*(Note.of("picture_failed", game=game.name, error=each) for each in errors))
        # With no "<" in it, a player's text cannot end the element that holds it.
        replays.append((result.id, title, script.replace("<", "\\u003c")))
    page = render("own_replays.html", game=game.name, lead=lead, replays=replays)
    write_whole(path, page.encode())
