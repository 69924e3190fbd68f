"""Drive a real game without processes."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cutcard.core import Game, Mistake, Round, Setup
from cutcard.core.faults import Fault
from cutcard.core.in_process import in_process
from cutcard.core.referee import Referee, new_table
from cutcard.core.table import Stakes
from cutcard.match.hosted.game import HostedGame

from .hosted import play_hosted


@dataclass(frozen=True)
class Simulation:
    scores: Mapping[int, float]
    faults: Mapping[int, Fault]
    luck: Mapping[int, float]
    mistakes: Mapping[int, tuple[Mistake, ...]]
    rounds: list[Round]  # from round 1; empty if `watch` was given
    stakes: Mapping[int, Stakes]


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
    if isinstance(game, HostedGame):
        seats = dict(
            enumerate(play_hosted(game, players, rounds, rules, seed, watch or seen.append), 1)
        )
        scores, faults = (
            {n: x.score for n, x in seats.items()},
            {n: x.fault for n, x in seats.items() if x.fault},
        )
        return Simulation(scores, faults, {}, {}, [each for each in seen if each.number], {})
    setup = setup_of(game, len(players), rounds, chips, rules)
    seated = in_process(game, setup, dict(enumerate(players, 1)))
    analysed = game.measures_luck or game.missed_round is not None
    table = new_table(game, setup, seed, analysed, range(1, setup.seats + 1))
    outcome = Referee(game, table, seated, watch=watch or seen.append).run()
    played = [each for each in seen if each.number]
    return Simulation(
        outcome.scores, outcome.faults, outcome.luck, outcome.mistakes, played, outcome.stakes
    )
