"""Build submissions in the sandbox, once for each content hash."""

from __future__ import annotations

import contextlib
import os
import queue
import shutil
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from cutcard.core import Game
from cutcard.core.errors import ConfigError, RunnerError
from cutcard.core.faults import Reason
from cutcard.core.text import duration, one_line, printable, shorten
from cutcard.match.blame import describe_status
from cutcard.match.commands import MissingProgram, find_program, is_own_file, launch_of
from cutcard.match.spec import MB, Program, Terms
from cutcard.sandbox.clock import Allowance, Conversation, Overrun
from cutcard.sandbox.process import CannotExecute, Process
from cutcard.sandbox.sandbox import Sandbox

from .entry import Entry
from .game_files import with_handout
from .intake.files import MOST_BYTES, Files, Submission, Unreadable, list_path
from .intake.unpack import unpack
from .snapshots import Snapshots, digest_of

Run = Callable[["Builder", Files, Sequence[str]], Files]
T = TypeVar("T")


class BuildFailed(Unreadable):
    """The compiler said no. Unlike running out of time, it would say so again."""


class BuildCutShort(Unreadable):
    """It ran out of time or a signal ended it, which may be this machine's doing."""


class Builder:
    """What runtimes work with. Several threads may use it at once."""

    def __init__(
        self, game: Game, terms: Terms, snapshots: Snapshots, debugging: bool = False
    ) -> None:
        self.game = game
        self.terms = terms
        self.limits = limits = terms.limits
        self.snapshots = snapshots
        self.debugging = debugging
        self._idle: queue.SimpleQueue[Sandbox] = queue.SimpleQueue()
        self._locks: dict[object, threading.Lock] = {}
        self._shared: dict[object, Any] = {}
        self._cancelled = False
        # A compiler needs more room than the player that it makes.
        self._caps = replace(
            limits.caps,
            memory=max(limits.memory, 1024 * MB),
            threads=max(limits.threads, 128),
            disk=max(limits.disk, MOST_BYTES),
        )

    def once(self, make: Callable[[Builder], T]) -> T:
        """Something that all submissions share, made by the first that needs it."""
        with self._locks.setdefault(make, threading.Lock()):
            if make not in self._shared:
                self._shared[make] = make(self)
            made: T = self._shared[make]
            return made

    def command(self, entry: Entry, files: Files) -> Program:
        """A player in any language, by the entry's `build` and `command`."""
        files = with_handout(files, self.game)
        digest = self.snapshots.add(self.build(files, entry.build) if entry.build else files)
        if not is_own_file(entry.command[0], self.snapshots.folder / digest):
            try:
                find_program(entry.command[0])
            except MissingProgram as error:
                raise ConfigError(f"the command of {entry.id}: {error}") from None
        return Program(digest, entry.command)

    def build(self, files: Files, command: Sequence[str], run: Run | None = None) -> Files:
        """`files` as `command` leaves them. `run` is a quicker way to the same result.

        A failure is not kept, since it may have been this machine's.
        """
        key = repr(["build", digest_of(files), command, self.terms.confined])
        stamp = compiler_of(command[0])  # what another version of it made may not run here
        with self._locks.setdefault(key, threading.Lock()):
            digest = self.snapshots.cache.get(key, stamp)
            if (built := self.snapshots.get(digest.decode()) if digest else None) is None:
                built = (run or Builder.run)(self, files, command)
                self.snapshots.cache.put(key, self.snapshots.add(built).encode(), stamp)
            return built

    def run(self, files: Files, command: Sequence[str], also_reads: Sequence[Path] = ()) -> Files:
        """As `build`, but every time that it is called."""
        source = self.snapshots.folder / self.snapshots.add(files)
        name = f"`{one_line(command[0])}`"
        try:
            launch = launch_of(command, source, self._caps, may_fork=True)
        except MissingProgram as error:
            raise ConfigError(str(error)) from None
        launch = replace(launch, tools=(*launch.tools, *map(str, also_reads)))
        try:
            with self._sandbox() as sandbox, contextlib.closing(sandbox.start(launch)) as process:
                self._await(process, name)
                status = process.stop().status
                if status:
                    sandbox.check_disk()
                    said = printable(process.log.text().replace(f"{process.folder}/", "")).strip()
                    lines = [f"{name} {describe_status(status)}:", shorten(said, 4000)]
                    failure = BuildCutShort if status < 0 else BuildFailed
                    raise failure("\n".join(filter(None, lines)), Reason.NOT_BUILT)
                built = Submission()
                unpack(list_path(process.folder), built, None, holds_player=lambda _: True)
                return built.files
        except CannotExecute as error:
            raise Unreadable(f"could not run {name}: {error}", Reason.NOT_BUILT) from None
        except PermissionError:
            raise Unreadable(f"{name} left files that cannot be read") from None

    def _await(self, process: Process, name: str) -> None:
        def watch() -> None:
            if self._cancelled:
                raise RunnerError("the build was cancelled")
            if breach := process.breach():
                raise Unreadable(f"{name} {breach.words}", Reason.NOT_BUILT)

        process.hang_up()
        limit = self.limits.build
        try:
            Conversation(process, watch).wait_for_end(Allowance(limit, with_sleep=limit + 1))
        except Overrun:
            problem = f"{name} did not finish within {duration(limit)}"
            raise BuildCutShort(problem, Reason.NOT_BUILT) from None
        watch()

    @contextlib.contextmanager
    def _sandbox(self) -> Iterator[Sandbox]:
        try:
            sandbox = self._idle.get_nowait()
        except queue.Empty:
            sandbox = Sandbox(self.terms.confined)
        try:
            yield sandbox
        finally:
            self._idle.put(sandbox)

    def cancel(self) -> None:
        self._cancelled = True

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().close()


def compiler_of(name: str) -> str:
    return os.path.realpath(shutil.which(name) or os.devnull)
