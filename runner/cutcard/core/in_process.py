"""Trusted players that run in the caller's process: for tests, and for comparing play."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

from cutcard.sdk import Player
from cutcard.sdk._binding import Binding

from .errors import FaultKind, PlayerError
from .game import Game
from .referee import Players
from .steps import Ask, Tell
from .table import Setup

Strategy = type[Player] | Callable[[Ask], object]


class InProcess(Players):
    def __init__(self, game: Game, setup: Setup, players: Mapping[int, Strategy]) -> None:
        self._answerers: dict[int, Callable[[Ask], object]] = {}
        self._listeners: dict[int, _Seated] = {}
        for seat, player in players.items():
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
