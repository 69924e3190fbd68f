"""What an engine's process is given: the course's code, and its end of `match/engine.py`."""

import contextlib
import glob
import math
import os
import random
import re
import sys
import threading
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

import orjson

from cutcard.core.faults import FaultKind, Reason
from cutcard.core.paths import module_names
from cutcard.core.seeds import derive
from cutcard.core.text import one_line, printable, size, worded
from cutcard.match.hosted.answers import AnswerReader
from cutcard.match.hosted.game import NoAnswer
from cutcard.sandbox.readable import PACKAGE
from cutcard.sdk._clock import Clock
from cutcard.sdk._host import describe, forget_modules, take_pipes, write_all
from cutcard.sdk._libraries import Seeder
from cutcard.sdk._objects import Objects
from cutcard.sdk._values import Constants

from .stand_ins import Remote

# These say that the student has work to do, however the starter fares.
_UNFINISHED = re.compile(r"NotImplementedError|SystemExit|abstract")
_NOT_THE_TEACHERS = re.compile(rf"^{re.escape(PACKAGE)}|^<frozen|\b(_pytest|pluggy|importlib)\b")
_MOST_SENT = 16 * 2**20
_BULKY = 2**15  # bytes of a call, below which it takes no time to speak of
_SECONDS_A_BYTE = 2e-7  # to unpickle the slowest sort


class Handout:
    """Making one puts its modules first on the path. `entry` is the starter's place in it."""

    def __init__(self, path: str, entry: str) -> None:
        self._home = os.getcwd() + os.sep  # which has the teacher's private files too
        self.folder, self._entry = Path(path).absolute(), entry
        self.returns: list[type] = []  # the classes that come back by value
        self.lends: tuple[type, ...] = ()  # the classes of argument that a player may change
        self.constants = Constants()
        self._modules_seen = 0
        self._own = self.folder / (entry or "no entry")  # of which each player has its own
        self.folder.mkdir(parents=True, exist_ok=True)
        if len(starters := glob.glob(entry, root_dir=self.folder)) == 1:  # it may be a pattern
            self._entry = starters[0]
        sys.path.insert(0, str(self.folder))
        sources = self.folder.rglob("*.py")
        forget_modules(module_names(x.relative_to(self.folder).as_posix() for x in sources))

    def add_returns(self, classes: Iterable[type]) -> None:
        """With the course's own subclasses, or each kind of move would come back as their base."""
        self.returns += classes
        for each in self.returns:  # which grows as it goes
            subclasses: list[type] = each.__subclasses__()
            self.returns += [x for x in subclasses if self.has_class(x) and x not in self.returns]

    def find_constants(self) -> None:
        """In the modules that the engine has imported so far."""
        if len(sys.modules) != self._modules_seen:
            self._modules_seen, modules = len(sys.modules), list(sys.modules.items())
            files = {name: Path(_file_of(x)) for name, x in modules if self.has_module(x)}
            names = [name for name, file in files.items() if not file.is_relative_to(self._own)]
            if names != self.constants.modules:
                self.constants.modules = names
                self.constants.find()

    def has_class(self, cls: type) -> bool:
        return self.has_module(sys.modules.get(cls.__module__))

    def has_module(self, module: object) -> bool:
        return _file_of(module).startswith(f"{self.folder}{os.sep}")

    def is_private(self, module: object) -> bool:
        """Whether players cannot import it."""
        file = _file_of(module)
        is_public = self.has_module(module) or file.startswith(os.path.join(PACKAGE, "sdk"))
        return file.startswith((self._home, PACKAGE)) and not is_public

    def without_home(self, text: str) -> str:
        return text.replace(self._home, "")

    def starter_fails_alike(self, orders: Sequence[Any], fault: Mapping[str, str]) -> str | None:
        """The starter's error, if the last order fails in the same way without entering it.

        The mistake is then in the teacher's glue. The starter is theirs too, so it may run here.
        """
        quote = fault.get("quote", "")
        entered_starter = f'File "{self._entry}' in quote.replace(os.sep, "/")
        if "type" not in fault or entered_starter or not self.starters_functions:
            return None
        objects = Objects(self._entry, Clock({"move": 1, "match": 1}))
        objects.clock.begin()
        for order in orders[:-1]:
            with contextlib.suppress(BaseException):
                objects.handle(order)
        try:
            objects.handle(orders[-1])
        except BaseException as error:
            own = describe(error, str(self.folder))
            words = f"{own['type']}: {own['message']}"
            is_alike = own["type"] == fault["type"] and own["traceback"].strip() == quote.strip()
            # Our own KeyError says only that the starter never made the call's objects.
            if is_alike and not _UNFINISHED.search(words) and not isinstance(error, KeyError):
                return f"{own['traceback']}{words}"
        return None

    def mentions(self, name: str) -> bool:
        word = re.compile(rb"\b%b\b" % re.escape(name.encode()))
        return any(word.search(path.read_bytes()) for path in self.folder.rglob("*.py"))

    @cached_property
    def starters_functions(self) -> set[str]:
        """Their names. A starter that has none fails at everything, which shows nothing."""
        entry = self.folder / (self._entry or "no entry")
        files = entry.rglob("*.py") if entry.is_dir() else filter(Path.is_file, [entry])
        sources = (path.read_text("utf-8", "replace") for path in files)
        return {name for source in sources for name in re.findall(r"def (\w+)", source)}


def _file_of(module: object) -> str:
    """Without `getattr`, which makes a lazy module load."""
    file = getattr(module, "__dict__", {}).get("__file__")
    return file if isinstance(file, str) else ""


@dataclass(slots=True)
class Request:
    """One thing that the engine wants of a player."""

    seat: int
    name: str
    order: dict[str, Any]  # what the player's process is sent
    is_move: bool  # and not a look at an attribute, or the like
    arguments: Callable[[], str] = str  # in words
    makers: Sequence[dict[str, Any]] = ()  # the earlier orders that made its objects


class Unanswered(NoAnswer):
    def __init__(self, request: Request) -> None:
        super().__init__(f"seat {request.seat} gave no answer to {request.name}")
        self.request = request


class Out(BaseException):
    """The student's code has hung or crashed. The test has failed, even if it catches this."""


class Channel:
    def __init__(self) -> None:
        self._requests, self._replies = take_pipes()
        self.start = self.receive()
        self.handout = Handout(self.start["handout"], self.start.get("entry") or "")
        bytes(_MOST_SENT)  # once it has freed this, glibc keeps the memory of large calls for reuse
        self._seeder = Seeder()
        self._describing = False
        self.turn = threading.RLock()
        self.last_moves: dict[int, Request] = {}  # by seat
        self.passed_on: defaultdict[int, set[Remote]] = defaultdict(set)  # by the rival that got it
        self.readers: dict[int, AnswerReader] = {}  # by seat
        self._sent_much: set[int] = set()  # the seats that have had a bulky call

    def seed(self, *what: str | int) -> None:
        """With a number far too long for a player to find by trying each against what it saw."""
        self._seeder.seed(int(derive(self.start["deal"], *what), 16))

    def receive(self) -> Any:
        if not (message := self._requests.readline()):
            os._exit(0)
        return orjson.loads(message)

    def exchange(self, *message: object, pickled: bytes = b"") -> Any:
        """In the message, the length of the pickle takes its place."""
        with self.turn:
            write_all(self._replies, orjson.dumps(message, len) + b"\n" + pickled)
            return self.receive()

    def note_call(self, seat: int, name: str, order: dict[str, Any], rivals: list[Remote]) -> None:
        """What a rival has put in the arguments must not cost this seat its time."""
        self.passed_on[seat].update(rivals)
        if (length := len(order["call"])) > _BULKY:
            self._sent_much.add(seat)
            if bulky := self.bulky_rivals(seat):
                order["spare"] = length * _SECONDS_A_BYTE
            if length > _MOST_SENT:
                why = f"the arguments of {name} are past the limit of {size(_MOST_SENT)}"
                self.fail(why, bulky)

    def bulky_rivals(self, seat: int) -> list[int]:
        """Those whose answers are far larger than its own, and may have filled its calls."""
        most = max(10 * self.readers[seat].weight, _BULKY) if seat in self._sent_much else math.inf
        return [rival for rival, reader in self.readers.items() if reader.weight > most]

    def ask(self, request: Request) -> str:
        if self._describing:
            raise RuntimeError("a player cannot be asked anything just now")
        with self.turn:
            order, pickled = request.order, request.order.get("call", b"")
            reply = self.exchange("call", request.seat, request.name, order, pickled=pickled)
            while reply[0] == "explain":
                self._check_blame(request, reply[1])
                reply = self.exchange("explained", self._facts(request))
        if request.is_move:
            self.last_moves[request.seat] = request
        if reply[1] is None:
            raise self.unanswered(request, reply[2])
        return str(reply[1])

    def _check_blame(self, request: Request, fault: dict[str, str]) -> None:
        """It returns only if the player's failure is its own."""
        self._check_passed_on(request.seat)
        seat, rivals = request.seat, self.bulky_rivals(request.seat)
        if rivals and fault.get("type") in (None, "MemoryError"):
            self.fail(worded("bulky", seat=seat, rival=rivals[0]), [seat, *rivals])
        # Play may go on after the starter has run, and that may have seeded or drawn numbers.
        numpy = sys.modules.get("numpy.random")
        state, numpys = random.getstate(), numpy and numpy.get_state()
        with contextlib.chdir(self.handout.folder):
            error = self.handout.starter_fails_alike([*request.makers, request.order], fault)
        random.setstate(state)
        if numpy:
            numpy.set_state(numpys)
        if error:
            why = f"{request.name} fails in the same way with the handout's starter:\n{error}"
            self.fail(why, [seat])

    def _check_passed_on(self, seat: int) -> None:
        """Keep one player's odd answer from counting as its rival's fault.

        An engine may accept a move that is a stand-in, and tell the rival, which gets an inert
        object and fails on it. Agents go to rivals too, inside boards, but nobody needs those.
        """
        answers = [x for x in self.passed_on[seat] if x.is_answer]
        if unreadable := [x for x in answers if x.poses or not x.is_agent]:
            first = min(unreadable, key=lambda each: (each.owner.number, each.number))
            why = worded("unreadable", seat=seat, rival=first.owner.number, cls=first.cls.__name__)
            self.fail(why, [seat, first.owner.number])  # it may fail on purpose, in a lost game

    def unanswered(self, request: Request, failure: dict[str, Any]) -> BaseException:
        return Unanswered(request)

    def expel(
        self, seat: int, reason: Reason, request: Request | None = None, **facts: str
    ) -> NoReturn:
        self._check_passed_on(seat)
        facts = {name: one_line(text, 1000) for name, text in facts.items()}
        facts |= self._facts(request or self.last_moves.get(seat))
        self.exchange("expel", seat, FaultKind.INVALID_MOVE, reason, facts)
        raise Out  # only a test gets a reply, since a game's process is ended

    def fail(self, why: str, suspects: Sequence[int] = ()) -> NoReturn:
        """The mistake is the teacher's, unless it was the doing of one of these seats."""
        self.exchange("fail", printable(self.handout.without_home(why)), *filter(None, [suspects]))
        os._exit(0)

    def _facts(self, request: Request | None) -> dict[str, str]:
        if request is None:
            return {"method": "start-up"}
        self._describing = True
        try:
            return {"method": request.name, "view": request.arguments()}
        finally:
            self._describing = False


def trace_of(error: BaseException) -> str:
    """Through the teacher's own files."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [each for each in frames if not _NOT_THE_TEACHERS.search(each.filename)]
    lines = [*traceback.format_list(theirs[-8:]), *traceback.format_exception_only(error)]
    return "".join(lines).rstrip()
