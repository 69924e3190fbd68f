"""Players in the runner's own process, for `cutcard play`: a person, or a class being debugged."""

import bdb
import contextlib
import json
import os
import random
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from cutcard.core import Ask
from cutcard.core.faults import PlayerError
from cutcard.core.in_process import ClassSeat, start_of
from cutcard.core.referee import Seat, asking
from cutcard.core.seeds import player_seed
from cutcard.core.steps import as_sent
from cutcard.core.text import as_json, printable
from cutcard.sdk._clock import Clock
from cutcard.sdk._host import describe
from cutcard.sdk._libraries import Seeder
from cutcard.sdk._loader import load_player
from cutcard.sdk._objects import Objects

from . import blame, protocol
from .engine import Call
from .live import LiveMatch


class Human(Seat):
    """Is shown just what a player in that seat is sent, and has no clock."""

    wanted = None

    def __init__(self, seat: int, say: Callable[[str], None], read: Callable[[str], str]) -> None:
        self._seat, self._say, self._read = seat, say, read

    def start(self) -> None:
        self._say(f"You have seat {self._seat}. Ctrl-C leaves the match.")

    def hear(self, event: bytes) -> None:
        fields = json.loads(event)
        self._show(f"  {fields.pop('event').removeprefix('notify_').replace('_', ' ')}", fields)

    def answer(self, question: Ask) -> object:
        self._show(f"Seat {self._seat}, {question.name.replace('_', ' ')}", question.view)
        legal = question.legal
        while True:
            try:
                answer = legal.read(self._read(f"Answer with {legal.prompt()}: ").strip())
            except EOFError:
                raise KeyboardInterrupt from None
            if legal.allows(answer):
                return answer
            self._say("That is not one of the answers.")

    def _show(self, title: str, fields: Mapping[str, object]) -> None:
        short, long = [], []
        for name, value in as_sent(fields).items():
            rows = value.splitlines() if isinstance(value, str) and "\n" in value else None
            if isinstance(value, list) and value and all(isinstance(row, list) for row in value):
                rows = [" ".join(map(_plainly, row)) for row in value]
            if rows:
                long += [f"    {name}:", *(f"      {row}" for row in rows)]
            elif name[0] != "_":
                short.append(f"{name} {_plainly(value)}")
        self._say(printable("\n".join([f"{title}: {', '.join(short)}" if short else title, *long])))


def _plainly(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(_plainly, value)) or "none"
    return value if isinstance(value, str) else as_json(value)


class _Debugged(Seat):
    """A Python player with no process, sandbox or limit of its own, so that a debugger works."""

    def __init__(self, number: int, match: LiveMatch, original: Path | None) -> None:
        self._number, self._match, self._limits = number, match, match.spec.terms.limits
        self._program = match.spec.seats[number - 1].program
        self._seed = player_seed(match.spec.deal, number)
        self._copy = (match.snapshots / self._program.digest).absolute()
        # An editor's breakpoints are in the student's own files, and not in our copy.
        files, homes = self._program.arguments[3:], []  # from which their paths may start
        if original and any(files):
            path = original.absolute()
            if self._program.hosted:
                homes = [path, *path.parents[: files[-1].count("/") + 1]]
            else:
                homes = [path if path.is_dir() else path.parent]
        self._own = next((x for x in homes if all((x / f).exists() for f in files)), self._copy)
        sys.dont_write_bytecode = True

    @contextlib.contextmanager
    def _running(self, doing: blame.Doing, method: Callable[[], str] = str) -> Iterator[None]:
        try:
            with contextlib.chdir(self._own):
                yield
        except bdb.BdbQuit:
            raise KeyboardInterrupt from None
        except (Exception, SystemExit) as error:
            report = describe(error, os.path.realpath(self._own)) | {"in": method()}
            raise blame.for_error(protocol.Raised(report), doing, self._limits, False) from None


class DebuggedPlayer(_Debugged):
    def start(self) -> None:
        sys.path[:0] = [str(self._own), str(self._copy)]
        random.seed(self._seed)
        start = start_of(self._match.game, self._match.spec.terms.setup, self._number)
        start["limits"]["move"] = self._limits.move
        with self._running(blame.STARTING):
            self._player = ClassSeat(*load_player(self._program.arguments, self._number), start)
        self.wanted = self._player.wanted

    def hear(self, event: bytes) -> None:
        self._player.hear(event)

    def answer(self, question: Ask) -> object:
        with self._running(asking(question), lambda: self._player.binding.doing):
            return protocol.whole_if_it_is(self._player.reply(question))


class DebuggedObjects(_Debugged):
    """For a hosted game, whose engine still has its own process."""

    def start(self) -> None:
        sys.path[:0] = [str(self._own), str(self._copy)]
        Seeder().seed(self._seed)
        with contextlib.chdir(self._own):
            self._objects = Objects(self._program.arguments[-1], Clock(vars(self._limits)))

    def answer(self, question: Ask) -> object:
        assert isinstance(question, Call)
        self._objects.clock.begin()
        try:
            with self._running(asking(question)), contextlib.chdir(self._copy):
                question.given = self._objects.handle(question.order)
        except PlayerError as error:
            raise question.explain(error) from None
        return question.reply
