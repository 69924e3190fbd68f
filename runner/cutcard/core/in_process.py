"""Trusted players that run in the caller's process: for tests, and for comparing play."""

import json
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from cutcard.sdk import Player
from cutcard.sdk._host import encode
from cutcard.sdk._player import Binding

from .faults import FaultKind, PlayerError, Reason
from .game import Game, base_class, public_rules
from .referee import Answering, Seat, asking
from .steps import Ask, as_sent
from .table import Setup

_LIMITS = {"move": 1.0, "match": 1e9}  # only for `time_left`: nothing here is timed
Strategy = type[Player] | Callable[[Ask], object]


def in_process(game: Game, setup: Setup, players: Mapping[int, Strategy]) -> dict[int, Seat]:
    return {
        seat: ClassSeat(player, base_class(game, seat), start_of(game, setup, seat))
        if isinstance(player, type)
        else Answering(partial(_blaming, player))
        for seat, player in players.items()
    }


def start_of(game: Game, setup: Setup, seat: int) -> Any:
    rules = public_rules(game, setup)
    return as_sent({**vars(setup), "seat": seat, "rules": rules, "limits": _LIMITS})


class ClassSeat(Seat):
    """One player class, given just what the wire would give it."""

    def __init__(self, player: type[Player], base: type[Player], start: Any) -> None:
        self.binding = Binding(player, base, start)
        self.wanted = frozenset(self.binding.start()["events"])
        self._events: list[bytes] = []

    def hear(self, event: bytes) -> None:
        self._events.append(event)

    def answer(self, question: Ask) -> object:
        return _blaming(self.reply, question)

    def reply(self, ask: Ask) -> object:
        events, self._events = json.loads(b"[%b]" % b",".join(self._events)), []
        self.binding.clock.begin()
        answer = self.binding.handle({"events": events, "ask": ask.name, "view": as_sent(ask.view)})
        return answer if answer is True or answer is False else json.loads(encode(answer))


def _blaming(reply: Callable[[Ask], object], question: Ask) -> object:
    try:
        return reply(question)
    except AssertionError:  # a test's own
        raise
    except Exception as error:
        facts = {"error": repr(error), "type": type(error).__name__, **asking(question)}
        raise PlayerError(FaultKind.EXCEPTION, Reason.RAISED, **facts) from error
