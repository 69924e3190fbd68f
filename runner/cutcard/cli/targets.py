"""What the words on a command line stand for."""

import contextlib
import os
from dataclasses import replace

from cutcard.core.text import ConfigError
from cutcard.league.league import League, with_class
from cutcard.league.settings.entries import PlayerFinder, entries_at, read_contestants
from cutcard.programs.entry import Entry


def is_league_file(target: str) -> bool:
    if target.lower().endswith((".py", ".java", ".ipynb", ".zip")):
        raise ConfigError(f"{target} is a player; give a game or a league file before it")
    return os.path.isfile(target) or target.lower().endswith((".yaml", ".yml"))


def players_in(league: League, text: str) -> list[Entry]:
    """An entrant's id comes before a path of that name, since the entrant may have a `command`."""
    entrants = league.contestants
    if league.file and not entrants:
        finder = PlayerFinder(league.file.parent, league.game)
        with contextlib.suppress(ConfigError):  # nothing need have been handed in yet
            # The file is not loaded again, since its plugin may not bear being run twice.
            read_contestants(league.keys, finder, league.file)  # for what it refuses
            entrants = with_class(league, None).contestants
    named = [each for each in entrants if each.ranked and each.id == text]
    named = named or [
        replace(each, id=text, ranked=True)
        for each in league.others
        if each.id == f"opponent:{text}" and not os.path.exists(text)
    ]
    return named or entries_at(text, league.game)
