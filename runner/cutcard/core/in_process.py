"""Trusted players that run in the caller's process: for tests, and for comparing play."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import Any

from cutcard.sdk import Player
from cutcard.sdk._binding import Binding
from cutcard.sdk._host import encode

from .faults import FaultKind, PlayerError, Reason
from .game import Game, public_rules
from .referee import Players, asking
from .steps import Ask, Tell
from .table import Setup
from .wire import as_sent

_LIMITS = {"move": 1.0, "match": 1e9}  # only for `time_left`: nothing here is timed
Strategy = type[Player] | Callable[[Ask], object]


class InProcess(Players):
    def __init__(self, game: Game, setup: Setup, players: Mapping[int, Strategy]) -> None:
        self._answerers: dict[int, Callable[[Ask], object]] = {}
        self._listeners: dict[int, Seated] = {}
        for seat, player in players.items():
            if isinstance(player, type):
                player = self._listeners[seat] = Seated(
                    player, game.player_class, start_of(game, setup, seat)
                )
            self._answerers[seat] = player

    def tell(self, event: Tell) -> None:
        for seat, listener in self._listeners.items():
            if event.reaches(seat):
                listener.hear(event)

    def ask(self, question: Ask) -> object:
        try:
            return self._answerers[question.seat](question)
        except AssertionError:
            raise
        except Exception as error:
            facts = {"error": repr(error), "type": type(error).__name__, **asking(question)}
            raise PlayerError(FaultKind.EXCEPTION, Reason.RAISED, **facts) from error

    def dismiss(self, seat: int) -> None:
        self._listeners.pop(seat, None)


def start_of(game: Game, setup: Setup, seat: int) -> Any:
    rules = public_rules(game, setup)
    return as_sent({**vars(setup), "seat": seat, "rules": rules, "limits": _LIMITS})


class Seated:
    """One player class, given just what the wire would give it."""

    def __init__(self, player: type[Player], base: type[Player], start: Any) -> None:
        self.binding = Binding(player, base, start)
        hello = self.binding.start()
        self.name: str = hello["name"]
        self._wanted = set(hello["events"])
        self._events: list[dict[str, Any]] = []

    def hear(self, event: Tell) -> None:
        if event.name in self._wanted:
            self._events.append(as_sent({"event": event.name, **event.data}))

    def __call__(self, ask: Ask) -> object:
        events, self._events = self._events, []
        self.binding.clock.begin()
        answer = self.binding.handle({"events": events, "ask": ask.name, "view": as_sent(ask.view)})
        return answer if answer is True or answer is False else json.loads(encode(answer))
