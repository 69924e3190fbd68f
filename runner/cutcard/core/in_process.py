"""Trusted players that run in the caller's process: for tests, and for comparing play."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import orjson

from cutcard.sdk import Player
from cutcard.sdk._binding import Binding

from .faults import FaultKind, PlayerError, Reason
from .game import Game, public_rules
from .referee import Players, asking
from .steps import Ask, Tell
from .table import Setup

Strategy = type[Player] | Callable[[Ask], object]


class InProcess(Players):
    def __init__(self, game: Game, setup: Setup, players: Mapping[int, Strategy]) -> None:
        self._answerers: dict[int, Callable[[Ask], object]] = {}
        self._listeners: dict[int, _Seated] = {}
        for seat, player in players.items():
            if isinstance(player, type):
                start = _as_sent({**vars(setup), "seat": seat, "rules": public_rules(game, setup)})
                player = self._listeners[seat] = _Seated(Binding(player, game.player_class, start))
            self._answerers[seat] = player

    def tell(self, event: Tell) -> None:
        for seat, listener in self._listeners.items():
            if event.name in listener.wanted and event.reaches(seat):
                listener.events.append(_as_sent({"event": event.name, **event.data}))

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


def _as_sent(fields: dict[str, Any]) -> Any:
    """A player gets its own copy, in the form that the wire gives it."""
    return orjson.loads(orjson.dumps(fields, option=orjson.OPT_NON_STR_KEYS))


class _Seated:
    def __init__(self, binding: Binding) -> None:
        self._binding = binding
        self.wanted = set(binding.start()["events"])
        self.events: list[dict[str, Any]] = []

    def __call__(self, ask: Ask) -> object:
        events, self.events = self.events, []
        return self._binding.handle({"events": events, "ask": ask.name, "view": _as_sent(ask.view)})
