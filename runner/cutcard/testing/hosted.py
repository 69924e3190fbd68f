"""Play one match of a hosted game, just as `cutcard play` would."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from cutcard.core import Round
from cutcard.core.context import Context
from cutcard.league.one_match import OneMatch, seated
from cutcard.league.runner import open_runner
from cutcard.league.settings.entries import entries_at
from cutcard.load import league_of
from cutcard.match.hosted.game import HostedGame
from cutcard.match.result import SeatResult
from cutcard.programs.local_plugins import plugin_file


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
    with open_runner(seated(league, entries, debug=False), Context()) as runner:
        return OneMatch(runner, seed, print).play(watch, None).seats
