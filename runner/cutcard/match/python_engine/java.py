"""Pass on the calls of a Java engine, or of a teacher's test, to a student's Java classes.

`Referee.java` is the engine's end, and `Called.java` is the player's.
"""

import contextlib
import json
import secrets
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from subprocess import PIPE, Popen
from typing import IO, Any

from cutcard.core.faults import Reason
from cutcard.core.text import one_line, worded
from cutcard.match.hosted.answers import CHANGEABLE, AnswerReader, change
from cutcard.sdk._values import AnswerError

from .channel import Channel, Request, Unanswered


class JavaEngine:
    """One run of an engine that calls its players' classes."""

    def __init__(self, channel: Channel, stdin: Path, sink: IO[bytes]) -> None:
        self._channel, self._sink = channel, sink
        self._mark = secrets.token_hex()  # so that no player's text can pass for a message
        settings = channel.handout.java_classes | {"mark": self._mark, "stdin": stdin}
        self.options = [f"-Dcutcard.{name}={value}" for name, value in settings.items()]

    def run(self, command: list[str], folder: Path, variables: dict[str, str]) -> int:
        """Gives its exit status."""
        self._process: Any = Popen(command, stdin=PIPE, stdout=PIPE, cwd=folder, env=variables)
        self._messages, channel = self._read(), self._channel
        for message in self._messages:
            match message:
                case ["call", seat, name, order]:
                    self._call(seat, name, order)
                case ["expel", seat, why]:
                    channel.expel(seat, Reason.BAD_ANSWER, text=why)
                case ["unanswered", seat]:
                    channel.expel(seat, Reason.NO_ANSWER)
                case ["refuse", why, place]:
                    channel.refuse(one_line(why, 1000), place)
                case ["fail", why, suspects]:
                    channel.fail(why, suspects)
                case ["gave_up"]:
                    channel.fail(worded("gave_up"))
        return int(self._process.wait())

    def _read(self) -> Iterator[Any]:
        for line in self._process.stdout:
            printed, _, message = line.partition(self._mark.encode())
            self._sink.write(printed)
            if message:
                yield json.loads(message)

    def _call(self, seat: int, name: str, order: dict[str, Any]) -> None:
        if "call" in order:
            order["call"] = self._process.stdout.read(order["call"])
            self._channel.note_call(seat, name, order, [])
        is_move = "agent" in order and not name.startswith("__")
        answer, shown = None, partial(self._arguments, seat) if is_move else str
        with contextlib.suppress(Unanswered):
            answer = self._channel.ask(Request(seat, name, order, is_move, shown))
            self._channel.readers[seat].weight += len(answer)
        if not self._send({"answer": answer}):
            self._channel.fail(worded("gave_up"))

    def _arguments(self, seat: int) -> str:
        return one_line(next(self._messages, ""), 1200) if self._send({"show": seat}) else ""

    def _send(self, message: object) -> bool:
        """False if the engine has ended."""
        with contextlib.suppress(OSError, ValueError):
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()
            return True
        return False


class JavaCalls:
    """Those of one test. `Tested.java` carries them out."""

    def __init__(self, channel: Channel) -> None:
        self._channel, self._objects = channel, dict[int, JavaObject]()
        self._reader = AnswerReader((), {"object": self._object, "text": str})

    def on_class(self, name: str, member: str, *args: object) -> Any:
        self._channel.ask(Request(1, f"import {name}", {"do": "import", "import": name}, False))
        return self.call(name, member, *args)

    def call(self, target: object, member: str, *args: Any, is_field: bool = False) -> Any:
        call = json.dumps([target, member, None if is_field else args], default=_written).encode()
        shown = partial(one_line, repr(list(args))[1:-1], 1200)
        text = self._channel.ask(
            Request(1, member or "new", {"do": "test", "call": call}, True, shown)
        )
        try:
            answer: Any = self._reader.value(text)
            for given, now in zip(args, answer[1:], strict=True):
                if isinstance(given, CHANGEABLE) and isinstance(now, CHANGEABLE):
                    change(given, now if isinstance(given, dict | set) else list(now))
            return answer[0]
        except (AnswerError, TypeError, ValueError, LookupError) as error:
            self._channel.expel(1, Reason.BAD_ANSWER, text=str(error))

    def _object(self, number: int, classes: list[str], fields: list[str]) -> "JavaObject":
        return self._objects.setdefault(number, JavaObject(self, number, classes[0], fields))


class JavaObject:
    """It stays in the player's JVM, and equals only itself."""

    def __init__(self, calls: JavaCalls, number: int, cls: str, fields: list[str]) -> None:
        self._calls, self._number, self._class, self._fields = calls, number, cls, fields

    def __repr__(self) -> str:
        return f"<{one_line(str(self._class), 100)}>"

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # libraries trust such names
            raise AttributeError(name)
        call = partial(self._calls.call, self, name)
        return call(is_field=True) if name in self._fields else call


def _written(value: Any) -> object:
    return {"cutcard:object": value._number} if isinstance(value, JavaObject) else list(value)
