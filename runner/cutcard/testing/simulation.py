"""Load a real game as a league would, and play one match of it."""

import dataclasses
import inspect
import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cutcard.core import Game, Mistake, Round, Setup
from cutcard.core.context import Context
from cutcard.core.errors import ConfigError
from cutcard.core.faults import Fault
from cutcard.core.in_process import in_process
from cutcard.core.referee import Referee, new_table
from cutcard.core.table import Stakes
from cutcard.core.text import count
from cutcard.league.one_match import OneMatch, seated
from cutcard.league.runner import open_runner
from cutcard.league.settings.entries import entries_at
from cutcard.load import league_of
from cutcard.match.kinds import kind_of
from cutcard.match.result import MatchResult
from cutcard.plugins import Registry
from cutcard.programs.importing import plugin_file, read_plugin


@dataclass(frozen=True)
class Simulation:
    scores: Mapping[int, float]
    faults: Mapping[int, Fault]
    luck: Mapping[int, float]
    mistakes: Mapping[int, tuple[Mistake, ...]]
    rounds: list[Round]  # from round 1; empty if `watch` was given
    stakes: Mapping[int, Stakes]


def load_game(plugin: str | os.PathLike[str], name: str | None = None) -> Game:
    """The game of a plugin file, which can then import from its handout."""
    registry = Registry([read_plugin(Path(plugin).absolute())])
    own = [each.name for each in registry.games().values() if plugin_file(type(each))]
    if name is None and len(own) != 1:
        raise ConfigError(f"{plugin} has {count(len(own), 'game')}; give the name of one")
    return registry.game(name or own[0])


def setup_of(
    game: Game, seats: int, rounds: int | None, chips: int | None, rules: Mapping[str, Any] | None
) -> Setup:
    options = json.loads(json.dumps(dataclasses.asdict(game.Rules(**rules or {}))))
    rounds = game.default_rounds if rounds is None else rounds
    return Setup(seats, rounds, game.default_chips if chips is None else chips, options)


def simulate(
    game: Game,
    players: Sequence[Any],
    *,
    rounds: int | None = None,
    chips: int | None = None,
    rules: Mapping[str, Any] | None = None,
    seed: str = "test",
    watch: Callable[[Round], None] | None = None,
) -> Simulation:
    """Play one match in this process. Each player is a class, or a function of the question.

    An exception expels a player, as in a real match. A failed assertion fails the test.
    A hosted game's players are paths or `builtin:NAME`, and play in the real sandbox.
    """
    seen: list[Round] = []
    watch = watch or seen.append
    if not kind_of(game).has_base_class:
        settings = {"rounds": rounds, "rules": rules, "seats": len(players)}
        seats = dict(enumerate(_in_the_sandbox(game, players, settings, seed, watch).seats, 1))
        scores = {number: seat.score for number, seat in seats.items()}
        faults = {number: seat.fault for number, seat in seats.items() if seat.fault}
        return Simulation(scores, faults, {}, {}, [each for each in seen if each.number], {})
    setup = setup_of(game, len(players), rounds, chips, rules)
    taken = in_process(game, setup, dict(enumerate(players, 1)))
    analysed = game.measures_luck or game.missed_round is not None
    table = new_table(game, setup, seed, analysed, range(1, setup.seats + 1))
    outcome = Referee(game, table, taken, watch=watch).run()
    played = [each for each in seen if each.number]
    return Simulation(
        outcome.scores, outcome.faults, outcome.luck, outcome.mistakes, played, outcome.stakes
    )


def _in_the_sandbox(
    game: Game, players: Sequence[Any], settings: Any, seed: str, watch: Callable[[Round], None]
) -> MatchResult:
    """Just as `cutcard play` would."""
    plugin = plugin_file(type(game))
    path = plugin.path if plugin else inspect.getfile(type(game))
    league = league_of(settings | {"game": game.name, "plugins": [path]}, with_players=False)
    entries = [entry for each in players for entry in entries_at(str(each), league.game)]
    with open_runner(seated(league, entries, debug=False), Context()) as runner:
        return OneMatch(runner, seed, print).play(watch, None)
