"""Drive a real game without processes."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cutcard.core import Ask, Game, Mistake, Round, Setup, Tell
from cutcard.core.errors import Fault, FaultKind, PlayerError
from cutcard.core.referee import Players, Referee, new_table
from cutcard.sdk import Player
from cutcard.sdk._binding import Binding

Strategy = type[Player] | Callable[[Ask], object]


@dataclass(frozen=True)
class Simulation:
    scores: Mapping[int, float]
    faults: Mapping[int, Fault]
    luck: Mapping[int, float]
    mistakes: Mapping[int, tuple[Mistake, ...]]
    rounds: list[Round]  # from round 1; empty if `watch` was given


def setup_of(
    game: Game, seats: int, rounds: int | None, chips: int | None, rules: Mapping[str, Any] | None
) -> Setup:
    options = json.loads(json.dumps(dataclasses.asdict(game.Rules(**rules or {}))))
    rounds = game.default_rounds if rounds is None else rounds
    return Setup(seats, rounds, game.default_chips if chips is None else chips, options)


def simulate(
    game: Game,
    players: Sequence[Strategy],
    *,
    rounds: int | None = None,
    chips: int | None = None,
    rules: Mapping[str, Any] | None = None,
    seed: str = "test",
    watch: Callable[[Round], None] | None = None,
) -> Simulation:
    """Play one match in this process. Each player is a class, or a function of the question.

    An exception expels a player, as in a real match. A failed assertion fails the test.
    """
    setup = setup_of(game, len(players), rounds, chips, rules)
    seen: list[Round] = []
    seated = InProcess(game, setup, players)
    table = new_table(game, setup, seed, game.measures_luck, range(1, setup.seats + 1))
    outcome = Referee(game, table, seated, watch=watch or seen.append).run()
    played = [each for each in seen if each.number]
    return Simulation(outcome.scores, outcome.faults, outcome.luck, outcome.mistakes, played)


class InProcess(Players):
    def __init__(self, game: Game, setup: Setup, players: Sequence[Strategy]) -> None:
        self._answerers: dict[int, Callable[[Ask], object]] = {}
        self._listeners: dict[int, _Seated] = {}
        for seat, player in enumerate(players, 1):
            if isinstance(player, type):
                start = {"seat": seat, **dataclasses.asdict(setup)}
                player = self._listeners[seat] = _Seated(Binding(player, game.player_class, start))
            self._answerers[seat] = player

    def tell(self, event: Tell) -> None:
        for seat, listener in self._listeners.items():
            if event.name in listener.wanted and event.reaches(seat):
                listener.events.append({"event": event.name, **event.data})

    def ask(self, question: Ask) -> object:
        try:
            return self._answerers[question.seat](question)
        except AssertionError:
            raise
        except Exception as error:
            raise PlayerError(FaultKind.EXCEPTION, repr(error)) from error

    def dismiss(self, seat: int) -> None:
        self._listeners.pop(seat, None)


class _Seated:
    def __init__(self, binding: Binding) -> None:
        self._binding = binding
        self.wanted = set(binding.start()["events"])
        self.events: list[dict[str, Any]] = []

    def __call__(self, ask: Ask) -> object:
        events, self.events = self.events, []
        return self._binding.handle({"events": events, "ask": ask.name, "view": dict(ask.view)})
