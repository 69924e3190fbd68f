"""Run an engine again on the answers that it was given before, or on others in their place."""

import contextlib
import json
import zlib
from collections import deque
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import orjson

from cutcard.core.errors import CutcardError, GameError
from cutcard.match.engine import Call, Engine

from .answers import AnswerReader

PASSED, STOPPED = "passed", "stopped"


@dataclass(slots=True)
class Answer:
    """What came of a call. One from seat 0 marks the end of a round."""

    seat: int
    name: str
    checksum: int | None = None  # of the call; None if it need not be the same next time
    reply: str | None = None
    failure: dict[str, Any] = field(default_factory=dict)
    fault: dict[str, str] | None = None  # its facts

    @property
    def is_a_look(self) -> bool:
        """At an object of the player's, such as the last that it answered with."""
        return self.name.startswith("__")

    def fits(self, call: Call) -> bool:
        is_alike = (self.seat, self.name) == (call.seat, call.name)
        return is_alike and self.checksum in (None, call.checksum)


class PlayAgain(CutcardError):
    """The match must start again on these answers, with the `plain` questions' numbers as ints."""

    def __init__(self, answers: bytes, plain: Collection[tuple[int, str]]) -> None:
        self.answers, self.plain = answers, plain


def pack(answers: Sequence[Answer]) -> bytes:
    return zlib.compress(orjson.dumps(answers), 1)


def unpack(packed: bytes) -> list[Answer]:
    return [Answer(**each) for each in orjson.loads(zlib.decompress(packed))] if packed else []


def run_on(engine: Engine, start: dict[str, Any], answers: Iterable[Answer]) -> str:
    """PASSED if it takes every answer and goes on, else the place of a refusal, or STOPPED."""
    left = deque(answers)
    with contextlib.closing(engine), contextlib.suppress(GameError):
        for message in engine.messages(start):
            match message:
                case ["show", _]:
                    continue
                case ["refuse", _, place, _]:
                    return str(place)
                case ["expel", *_]:
                    break
            call = message if isinstance(message, Call) else Call(0, message[0], {})
            while left and left[0].is_a_look and not left[0].fits(call):
                left.popleft()  # it was a look at an answer that has been replaced
            if not left:
                return STOPPED if call.name.startswith("__") else PASSED
            if not (answer := left.popleft()).fits(call):
                break
            if answer.fault is not None:
                engine.context_of(answer.fault)
            call.reply, call.failure = answer.reply, answer.failure
    return STOPPED


def plainest(reply: str) -> str:
    """With an int for each number that equals one. An engine may take 1.0 for 1, and pass it on."""

    def plain(written: Any) -> Any:
        match written:
            case float() | ["fraction" | "decimal" | "complex", *_] | ["numpy", _, None, _]:
                number: Any = AnswerReader((), {}).value(json.dumps(written))
                nearest = complex(number).real
                if abs(nearest) < 2**53 and number == int(nearest):
                    return int(nearest)
            case list():
                return list(map(plain, written))
        return written

    with contextlib.suppress(Exception):  # it comes from a player
        changed = json.dumps(plain(written := json.loads(reply)))
        return reply if changed == json.dumps(written) else changed
    return reply
