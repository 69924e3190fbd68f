"""Play one match of a hosted game, just as `cutcard play` would."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from cutcard.core import Round
from cutcard.hosting import HostedGame
from cutcard.league.config import league_of
from cutcard.league.entries import entries_at
from cutcard.match.result import SeatResult
from cutcard.running.one_match import OneMatch, seated
from cutcard.running.venue import Crew, open_venue
from cutcard.runtimes.local_plugins import plugin_file


def play_hosted(
    game: HostedGame,
    players: Sequence[object],
    rounds: int | None,
    rules: Mapping[str, Any] | None,
    seed: str,
    watch: Callable[[Round], None],
) -> Sequence[SeatResult]:
    plugin = plugin_file(type(game))
    settings: dict[str, Any] = {
        "game": game.name,
        "rounds": rounds,
        "rules": rules,
        "seats": len(players),
    }
    settings["plugins"] = [plugin.path if plugin else inspect.getfile(type(game))]
    league = league_of(settings, with_players=False)
    entries = [entry for each in players for entry in entries_at(str(each), league.game)]
    with open_venue(seated(league, entries, debug=False), Crew(jobs=1)) as venue:
        return OneMatch(venue, seed, print).play(watch, None).seats
