"""Players in the runner's own process, for `cutcard play`: a person, or a class being debugged."""

from __future__ import annotations

import bdb
import contextlib
import json
import os
import random
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from cutcard.core import Ask, Game
from cutcard.core.faults import PlayerError
from cutcard.core.in_process import Seated, start_of
from cutcard.core.referee import asking
from cutcard.core.seats import Seat
from cutcard.core.text import as_json, printable
from cutcard.core.wire import as_sent
from cutcard.sdk._clock import Clock
from cutcard.sdk._errors import describe
from cutcard.sdk._host import BASE_FOLDER
from cutcard.sdk._loader import load_player
from cutcard.sdk._objects import Objects
from cutcard.sdk._seeding import Seeder

from . import blame, protocol
from .engine import Call
from .spec import Limits, Program, Terms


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


class Debugged(Seat):
    """A Python player with no process, sandbox or limit of its own, so that a debugger works."""

    def __init__(
        self,
        seat: int,
        seed: int,
        game: Game,
        terms: Terms,
        program: Program,
        snapshots: Path,
        original: Path | None,
    ) -> None:
        self._seed, self._program, self._limits = seed, program, terms.limits
        self._start = start_of(game, terms.setup, seat)
        self._start["limits"]["move"] = terms.limits.move
        self._snapshot = self._folder = (snapshots / program.digest).absolute()
        # An editor's breakpoints are in the student's own files, and not in our copy.
        if original:
            folder = (original if original.is_dir() else original.parent).absolute()
            if all((folder / name).is_file() for name in program.arguments[3:]):
                self._folder = folder
        self._player: Seated | None = None

    def start(self) -> None:
        sys.path[:0] = [str(self._snapshot / BASE_FOLDER), str(self._folder)]
        sys.dont_write_bytecode = True
        random.seed(self._seed)
        with self._running(blame.STARTING):
            classes = load_player(self._program.arguments, self._start["seat"])
            self._player = Seated(*classes, self._start)
        self.wanted = self._player.wanted

    def hear(self, event: bytes) -> None:
        assert self._player
        self._player.hear(event)

    def answer(self, question: Ask) -> object:
        assert self._player
        with self._running(asking(question)):
            return protocol.whole_if_it_is(self._player.reply(question))

    def _running(self, doing: blame.Doing) -> contextlib.AbstractContextManager[None]:
        def method() -> str:
            return self._player.binding.doing if self._player else ""

        return _running(self._folder, doing, self._limits, method)


class DebuggedObjects(Seat):
    """The same for a hosted game, whose engine still has its own process."""

    def __init__(
        self, seed: int, terms: Terms, program: Program, snapshots: Path, original: Path | None
    ) -> None:
        self._limits, self._folder = terms.limits, (snapshots / program.digest).absolute()
        entry = program.arguments[-1]
        # An editor's breakpoints are in the student's own files, and not in our copy.
        homes = [original, *original.absolute().parents[: entry.count("/") + 1]] if original else []
        own = next((each.absolute() for each in homes if entry and (each / entry).exists()), None)
        self._own = own or self._folder
        sys.path[:0] = [str(self._own), str(self._folder)]
        sys.dont_write_bytecode = True
        Seeder().seed(seed)
        with contextlib.chdir(self._own):
            self._objects = Objects(entry, Clock(vars(terms.limits)))

    def answer(self, question: Ask) -> object:
        assert isinstance(question, Call)
        self._objects.clock.begin()
        try:
            with (
                _running(self._own, asking(question), self._limits, str),
                contextlib.chdir(self._folder),
            ):
                question.reply = self._objects.handle({"view": question.order})
        except PlayerError as error:
            raise question.explain(error) from None
        return question.reply


@contextlib.contextmanager
def _running(
    folder: Path, doing: blame.Doing, limits: Limits, method: Callable[[], str]
) -> Iterator[None]:
    try:
        with contextlib.chdir(folder):
            yield
    except bdb.BdbQuit:
        raise KeyboardInterrupt from None
    except (Exception, SystemExit) as error:
        report = describe(error, os.path.realpath(folder)) | {"in": method()}
        raise blame.for_error(protocol.Raised(report), doing, limits, False) from None
