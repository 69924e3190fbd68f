"""The engine's line to the referee: one JSON list goes out, and one comes back.

Whatever ends a match is a message that gets no reply, since the referee ends this process. So
there is no exception that an engine could swallow.
"""

from __future__ import annotations

import os
import re
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import orjson

from cutcard.core.faults import FaultKind, Reason
from cutcard.core.text import one_line, printable
from cutcard.sandbox.readable import PACKAGE
from cutcard.sdk._host import take_pipes, write_all

from .game import NoAnswer
from .passed_on import PassedOn
from .starter import Starter

_NOT_THE_TEACHERS = re.compile(rf"^{re.escape(PACKAGE)}|^<frozen|\b(_pytest|pluggy|importlib)\b")


@dataclass(slots=True)
class Asked:
    """One thing that the engine wants of a player."""

    seat: int
    name: str
    order: dict[str, Any]  # what the player's process is sent
    is_move: bool  # and not a look at an attribute, or the like
    arguments: Callable[[], str] = str  # in words
    makers: Sequence[dict[str, Any]] = ()  # the earlier orders that made its objects


class Unanswered(NoAnswer):
    def __init__(self, asked: Asked) -> None:
        super().__init__(f"seat {asked.seat} gave no answer to {asked.name}")
        self.asked = asked


class Line:
    def __init__(self) -> None:
        self._requests, self._replies = take_pipes()
        self._home = os.getcwd() + os.sep
        self._describing = False
        self.turn = threading.RLock()
        self.last_move: Asked | None = None
        self.last_moves: dict[int, Asked] = {}  # by seat
        self.passed_on = PassedOn()
        # These are known once the game has been loaded.
        self.handout = self._home
        self.returns: Sequence[type] = ()
        self.has_programs: bool | None = False  # None if a seat may be used in either way
        self.starter = Starter(Path(), "")

    def set_returns(self, classes: Iterable[type]) -> None:
        """With the course's own subclasses, or each kind of move would come back as their base."""
        returns = list(classes)
        for each in returns:  # which grows as it goes
            subclasses: list[type] = each.__subclasses__()
            returns += [x for x in subclasses if self.is_the_courses(x) and x not in returns]
        self.returns = returns

    def receive(self) -> Any:
        if not (message := self._requests.readline()):
            os._exit(0)
        return orjson.loads(message)

    def exchange(self, *message: object) -> Any:
        with self.turn:
            write_all(self._replies, orjson.dumps(message) + b"\n")
            return self.receive()

    def ask(self, asked: Asked) -> str:
        if self._describing:
            raise RuntimeError("a player cannot be asked anything just now")
        with self.turn:
            reply = self.exchange("call", asked.seat, asked.name, asked.order)
            while reply[0] == "explain":
                self._check_blame(asked, reply[1])
                reply = self.exchange("explained", self._facts(asked))
        if asked.is_move:
            self.last_move = self.last_moves[asked.seat] = asked
        if reply[1] is None:
            raise self.unanswered(asked, *reply[2:])
        answer: str = reply[1]
        return answer

    def _check_blame(self, asked: Asked, fault: dict[str, str]) -> None:
        """It returns only if the player's failure is its own."""
        if misled := self.passed_on.misled(asked.seat):
            self.fail(misled)
        if mistake := self.starter.fails_alike([*asked.makers, asked.order], fault):
            self.fail(f"{asked.name} fails in the same way with the handout's starter:\n{mistake}")

    def unanswered(self, asked: Asked, failure: Any = None) -> BaseException:
        return Unanswered(asked)

    def expel(
        self, seat: int, kind: FaultKind, reason: Reason, asked: Asked | None = None, **facts: str
    ) -> NoReturn:
        if misled := self.passed_on.misled(seat):
            self.fail(misled)
        facts = {name: one_line(text, 1000) for name, text in facts.items()}
        self.exchange(
            "expel", seat, kind, reason, facts | self._facts(asked or self.last_moves.get(seat))
        )
        self.after_expulsion()

    def after_expulsion(self) -> NoReturn:
        os._exit(0)

    def fail(self, why: str) -> NoReturn:
        """The mistake is the teacher's."""
        self.exchange("fail", printable(self.without_home(why)))
        os._exit(0)

    def without_home(self, text: str) -> str:
        return text.replace(self._home, "")

    def _facts(self, asked: Asked | None) -> dict[str, str]:
        if asked is None:
            return {"method": "start-up"}
        self._describing = True
        try:
            return {"method": asked.name, "view": asked.arguments()}
        finally:
            self._describing = False

    def is_the_courses(self, cls: type) -> bool:
        return self.is_in_handout(sys.modules.get(cls.__module__))

    def is_in_handout(self, module: object) -> bool:
        return _file_of(module).startswith(self.handout)

    def is_private(self, module: object) -> bool:
        """Whether players cannot import it."""
        file = _file_of(module)
        is_public = file.startswith((self.handout, os.path.join(PACKAGE, "sdk")))
        return file.startswith((self._home, PACKAGE)) and not is_public


def trace_of(error: BaseException) -> str:
    """Through the teacher's own files."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [each for each in frames if not _NOT_THE_TEACHERS.search(each.filename)]
    lines = [*traceback.format_list(theirs[-8:]), *traceback.format_exception_only(error)]
    return "".join(lines).rstrip()


def _file_of(module: object) -> str:
    return getattr(module, "__file__", None) or ""
