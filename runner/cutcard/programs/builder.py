"""Build submissions in the sandbox, once for each content hash."""

from __future__ import annotations

import contextlib
import json
import os
import queue
import shutil
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from cutcard.core import Game
from cutcard.core.errors import ConfigError, RunnerError
from cutcard.core.faults import Reason
from cutcard.core.text import duration, one_line, printable, shorten
from cutcard.match.blame import describe_status
from cutcard.match.commands import MissingProgram, launch_of
from cutcard.match.spec import MB, Program, Terms
from cutcard.sandbox.clock import Allowance, Conversation, Overrun
from cutcard.sandbox.process import CannotExecute, Process
from cutcard.sandbox.sandbox import Sandbox

from .entry import NO_RECIPE, Recipe
from .intake.files import MOST_BYTES, Files, Repair, Submission, Unreadable, list_path
from .intake.unpack import unpack
from .snapshots import Snapshots, code_version, digest_of

Made = tuple[str, Program, tuple[Repair, ...]]  # with the snapshot of its source
Run = Callable[["Builder", Files, Sequence[str]], Files]
T = TypeVar("T")


@cache
def _made() -> Any:
    from pydantic import TypeAdapter  # only now, since workers import this module and never ask

    return TypeAdapter(Made)


class BuildFailed(Unreadable):
    """The compiler said no. Unlike running out of time, it would say so again."""

    def __init__(self, message: str) -> None:
        super().__init__(message, Reason.NOT_BUILT)


class BuildCutShort(Unreadable):
    """It ran out of time or a signal ended it, which may be this machine's doing."""

    def __init__(self, message: str) -> None:
        super().__init__(message, Reason.NOT_BUILT)


class Builder:
    """What runtimes work with. Several threads may use it at once."""

    def __init__(
        self,
        game: Game,
        terms: Terms,
        snapshots: Snapshots,
        for_others: Recipe = NO_RECIPE,
        debugging: bool = False,
    ) -> None:
        self.game = game
        self.limits = limits = terms.limits
        self.snapshots = snapshots
        self.for_others = for_others
        self.debugging = debugging
        self._confined = terms.confined
        self._idle: queue.SimpleQueue[Sandbox] = queue.SimpleQueue()
        self._locks: dict[object, threading.Lock] = {}
        self._shared: dict[object, Any] = {}
        self._cancelled = False
        java = os.path.realpath(shutil.which("javac") or os.devnull)
        plugins = [plugin.content for plugin in terms.plugins]
        circumstances = [
            code_version(),
            game.name,
            game.version,
            plugins,
            limits,
            terms.confined,
            java,
        ]
        self._circumstances = repr(circumstances)
        # A compiler needs more room than the player that it makes.
        self._caps = replace(
            limits.caps,
            memory=max(limits.memory, 1024 * MB),
            threads=max(limits.threads, 128),
            disk=max(limits.disk, MOST_BYTES),
        )

    def recall(self, recipe: str) -> Made | None:
        """What an earlier run made of a submission, so that it is not looked through again."""
        with contextlib.suppress(OSError, ValueError):
            made: Made = _made().validate_json(self._memo(recipe).read_bytes())
            if None not in (self.snapshots.get(made[0]), self.snapshots.get(made[1].digest)):
                return made
        return None

    def remember(self, recipe: str, made: Made) -> None:
        self._memo(recipe).write_bytes(_made().dump_json(made))

    def _memo(self, recipe: str) -> Path:
        key = digest_of({"recipe": recipe.encode(), "where": self._circumstances.encode()})
        return self.snapshots.folder / f"{key}.program"

    def once(self, make: Callable[[Builder], T]) -> T:
        """Something that all submissions share, made by the first that needs it."""
        with self._locks.setdefault(make, threading.Lock()):
            if make not in self._shared:
                self._shared[make] = make(self)
            made: T = self._shared[make]
            return made

    def build(self, files: Files, command: Sequence[str], run: Run | None = None) -> Files:
        """`files` as `command` leaves them. `run` is a quicker way to the same result."""
        # What another version of the compiler made may not run here.
        compiler = os.path.realpath(shutil.which(command[0]) or os.devnull)
        recipe = json.dumps([command, compiler, self._confined]).encode()
        key = digest_of({"files": digest_of(files).encode(), "recipe": recipe})
        memo = self.snapshots.folder / f"{key}.build"
        with self._locks.setdefault(key, threading.Lock()):
            earlier = {}
            with contextlib.suppress(OSError, ValueError):
                earlier = json.loads(memo.read_text())
            if "digest" in earlier and (built := self.snapshots.get(earlier["digest"])) is not None:
                return built
            try:
                # An earlier failure may have been this machine's.
                built = (run or Builder.run)(self, files, command)
            except BuildFailed as error:
                # Match ids have the wording, so it must not move with a linker's temporary names.
                if len(earlier.get("error", "")) == len(str(error)):
                    raise BuildFailed(earlier["error"]) from None
                memo.write_text(json.dumps({"error": str(error)}))
                raise
            memo.write_text(json.dumps({"digest": self.snapshots.add(built)}))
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
                    raise failure("\n".join(filter(None, lines)))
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
            raise BuildCutShort(f"{name} did not finish within {duration(limit)}") from None
        watch()

    @contextlib.contextmanager
    def _sandbox(self) -> Iterator[Sandbox]:
        try:
            sandbox = self._idle.get_nowait()
        except queue.Empty:
            sandbox = Sandbox(self._confined)
        try:
            yield sandbox
        finally:
            self._idle.put(sandbox)

    def cancel(self) -> None:
        self._cancelled = True

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().close()
