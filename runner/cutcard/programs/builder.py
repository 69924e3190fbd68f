"""What a language provides, and the builder that runs its compiler once for each content hash."""

import contextlib
import os
import posixpath
import re
import shutil
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar, cast

from cutcard.core import Game
from cutcard.core.faults import Reason
from cutcard.core.paths import inner_path
from cutcard.core.text import ConfigError, RunnerError, duration, one_line, printable, shorten
from cutcard.match import commands
from cutcard.match.blame import describe_status
from cutcard.match.spec import MB, Program, Terms
from cutcard.sandbox import folder as folders
from cutcard.sandbox.clock import Allowance, Conversation, LineTooLong, Overrun
from cutcard.sandbox.process import CannotExecute, Launch
from cutcard.sandbox.sandbox import Sandbox
from cutcard.sdk._loader import Candidate

from .entry import Entry, Recipe
from .game_files import with_handout
from .intake.archives import unpack
from .intake.files import MOST_BYTES, Files, Guess, Item, Submission, Unreadable, list_path
from .mentions import with_second_names
from .snapshots import Snapshots, digest_of

Run = Callable[["Builder", Files, Sequence[str]], Files]
T = TypeVar("T")

_SANITIZED = "a program that is built with that -fsanitize cannot start under a limit on memory"
_SANITIZER = re.compile(r"-fsanitize=.*(address|thread|memory|leak)")
_OF_CMAKE = re.compile(r"(^|/)(CMakeCache\.txt$|CMakeFiles/)")  # valid only where it was made
_MOVABLE = "-DCMAKE_BUILD_RPATH_USE_ORIGIN=ON"  # since it will play in another folder
_COMPILED = re.compile(r"(^|/)[^./]+$|\.(o|obj|a|so|gch|exe|elf|out|class|jar)$")
_SAMPLES = dict.fromkeys((".c", ".cc", ".cpp", ".cxx"), "int main(void) { return 0; }\n")
_SAMPLES[".java"] = "class STEM {}\n"
# A tool, a library or a system's header is missing, which the student's own machine may have had.
_LACKING = re.compile(
    r"Error 127|: (command )?not found|cannot find -l|No such file.*\n.*# *include *<"
    rf"|Could (?i:not) find|_COMPILER could be found|{_SANITIZED}"
)
_IS_ERROR = re.compile(r"(?i)error:|unrecognized|invalid|unknown")


class Attempt(NamedTuple):
    """One entry's build."""

    line: Recipe  # as the teacher wrote it
    recipe: Recipe  # as it was run
    file: str  # the player's own, if that is known
    failure: str = ""


class BuildFailed(Unreadable):
    """The compiler said no. Unlike running out of time, it would say so again."""


class BuildCutShort(Unreadable):
    """It ran out of time or a signal ended it, which may be this machine's doing."""


class Builder:
    """What runtimes work with. Several threads may use it at once."""

    def __init__(
        self, game: Game, terms: Terms, snapshots: Snapshots, debugging: bool = False
    ) -> None:
        self.game, self.terms, self.limits = game, terms, terms.limits
        self.snapshots, self.debugging = snapshots, debugging
        self.attempts: dict[str, Attempt] = {}  # by entry
        self.cancelled = False  # once set, it ends the builds that are running
        self._idle: list[Sandbox] = []
        self._locks: dict[object, threading.Lock] = {}
        self._shared = cache(lambda make: make(self))
        # A compiler needs more room than the player that it makes.
        memory, threads = max(self.limits.memory, 1024 * MB), max(self.limits.threads, 128)
        disk = max(self.limits.disk, MOST_BYTES)
        self._caps = replace(self.limits.caps, memory=memory, threads=threads, disk=disk)

    def once(self, make: Callable[["Builder"], T]) -> T:
        """Something that all submissions share, made by the first that needs it."""
        with self._locks.setdefault(make, threading.Lock()):
            return cast(T, self._shared(make))

    def command(
        self, entry: Entry, files: Files, file: str = "", line: Recipe | None = None
    ) -> Program:
        """A player in any language, by the entry's `build` and `command`.

        Those may have been filled in for the player's `file`, from the teacher's `line`.
        """
        files, recipe = with_handout(files, self.game), Recipe(entry.command, entry.build)
        if entry.build:
            file = file or next((x for x in entry.build if x in files), "")
            self.attempts[entry.id] = attempt = Attempt(line or recipe, recipe, file)
            try:
                files = self._built_by(recipe, files)
            except Unreadable as error:
                self.attempts[entry.id] = attempt._replace(failure=str(error))
                raise
        digest, command = self.snapshots.add(files), commands.expanded(entry.command, files)
        if not commands.is_own_file(command[0], self.snapshots.folder / digest):
            try:
                commands.find_program(command[0])
            except commands.MissingProgram as error:
                raise ConfigError(f"the command of {entry.id}: {error}") from None
        return Program(digest, command)

    def _built_by(self, recipe: Recipe, files: Files) -> Files:
        if self.terms.confined and any(map(_SANITIZER.match, recipe.build)):
            raise _unworkable(recipe.build, _SANITIZED)
        built = self.build(files, recipe.build)
        name = commands.expanded(recipe.command, built)[0]
        if "/" in name and (path := inner_path(name)):
            if path not in built and f"{path}.exe" not in built:
                raise BuildFailed(f"the build ended, but it made no {name}", Reason.NOT_BUILT)
            if self.terms.confined and re.search(rb"__[almt]san_init\0", built.get(path, b"")):
                raise BuildFailed(_SANITIZED, Reason.NOT_BUILT)
        return built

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

    def run(self, files: Files, command: Sequence[str], also_reads: Sequence[str] = ()) -> Files:
        """As `build`, but every time that it is called."""
        files = {name: data for name, data in files.items() if not _OF_CMAKE.search(name)}
        source = self.snapshots.folder / self.snapshots.add(with_second_names(files, files))
        with self.sandbox() as sandbox, contextlib.ExitStack() as cleanup:
            folder = sandbox.new_folder(source)
            cleanup.callback(folders.remove, folder.path)
            top, built, began = Path(folder.path), Submission(), time.time() - 2
            # What may be an old build is older than all the sources, so `make` replaces it.
            for name in files:
                os.utime(top / name, (began, began - 60 if _COMPILED.search(name) else began))
            try:
                for step in commands.steps_of(command):
                    step = commands.expanded(step, [each.name for each in _listed(top)])
                    if step[0] == "cmake" and {"--build", "--install", "-E"}.isdisjoint(step):
                        step = ("cmake", _MOVABLE, *step[1:])
                    launch = commands.launch_of(step, source, self._caps, may_fork=True)
                    launch = replace(launch, tools=(*launch.tools, *also_reads), folder=folder)
                    self.finish(sandbox, launch, f"`{one_line(step[0])}`", self.limits.build)
                unpack(_listed(top), built, None, holds_player=lambda _: True)
            except commands.MissingProgram as error:
                raise _unworkable(command, str(error)) from None
            except PermissionError:
                raise Unreadable("the build left files that cannot be read") from None
            return built.files

    def finish(
        self, sandbox: Sandbox, launch: Launch, name: str, limit: float, stdin: bytes = b""
    ) -> bytes:
        """Run it to a good end, or raise. Its stdout is given if it has a stdin, or else logged."""

        def watch() -> None:
            if self.cancelled:
                raise RunnerError("the build was cancelled")
            if breach := process.breach():
                raise Unreadable(f"{name} {breach.words}", Reason.NOT_BUILT)

        try:
            if launch.python:  # it is ours, and so needs a template that has imported it
                process = sandbox.start_apart(launch, sandbox.confined)
            else:
                process = sandbox.start(launch)
            with contextlib.closing(process):
                conversation = Conversation(process, watch, MOST_BYTES)
                output = conversation.run_to_end(stdin, Allowance(limit, limit + 1), bool(stdin))
                watch()
        except CannotExecute as error:
            raise Unreadable(f"could not run {name}: {error}", Reason.NOT_BUILT) from None
        except (Overrun, LineTooLong):
            problem = f"{name} did not finish within {duration(limit)}"
            raise BuildCutShort(problem, Reason.NOT_BUILT) from None
        if status := process.stop().status:
            sandbox.check_disk()
            said = printable(process.log.text().replace(f"{process.folder}/", "")).strip()
            problem = f"{name} {describe_status(status)}:\n{shorten(said, 4000)}".strip()
            raise (BuildCutShort if status < 0 else BuildFailed)(problem, Reason.NOT_BUILT)
        return output

    @contextlib.contextmanager
    def sandbox(self) -> Iterator[Sandbox]:
        try:
            sandbox = self._idle.pop()
        except IndexError:
            sandbox = Sandbox(self.terms.confined)
        try:
            yield sandbox
        finally:
            self._idle.append(sandbox)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()


class Runtime(ABC):
    name: str
    suffixes: tuple[str, ...]  # of the files that it reads

    def players_in(self, files: Files, game: Game) -> dict[str, str]:
        """The classes that look like players, each with its file. No student's code may run."""
        return {}

    @abstractmethod
    def prepare(self, entry: Entry, submission: Submission, builder: Builder) -> Program:
        """Raise Unreadable for the student's errors, and ConfigError for the teacher's."""


def note_choice(chosen: Candidate, found: list[Candidate], entry: Entry, into: Submission) -> None:
    """Say why one class plays, where there are several."""
    named = [x for x in found if entry.is_named_in(x.name)]
    extended = [x.name for x in found if x.name in chosen.ancestors and x != chosen]
    facts: dict[str, object] = {"name": chosen.name, "file": chosen.file}
    code, wording = "chose_class", "chose {name} in {file}, which is named after the student"
    if named and chosen not in named:
        code, facts["players"] = Guess.PASSED_OVER, [each.name for each in (chosen, *named)]
    if extended and chosen not in named:
        wording, facts["parent"] = "chose {name} in {file}, which extends {parent}", extended[0]
    into.repaired(code, wording, **facts)


def compiler_of(name: str) -> str:
    return os.path.realpath(shutil.which(name) or os.devnull)


def _unworkable(build: Sequence[str], why: str) -> ConfigError:
    return ConfigError(f"the build `{' '.join(build)}` cannot work for anyone here: {why}")


def _listed(folder: Path) -> Iterator[Item]:
    return (each for each in list_path(folder) if not _OF_CMAKE.search(each.name))


def doubtful_builds(builder: Builder) -> set[str]:
    """Whose failure may not be their own. Raises ConfigError if it is surely the teacher's.

    A line that built anyone's work is sound. Any other is tried on a file that is known to be
    good, and only what it says there too can be the teacher's.
    """

    @cache
    def without_students_code(recipe: Recipe, file: str) -> str:
        stem, suffix = posixpath.splitext(posixpath.basename(file))
        files = {file: _SAMPLES.get(suffix, "").replace("STEM", stem).encode()} if file else {}
        try:
            builder.command(Entry("", command=recipe.command, build=recipe.build), files)
        except Unreadable as error:
            return str(error)
        return ""

    attempts = dict(builder.attempts)
    doubted = {id_ for id_, each in attempts.items() if _LACKING.search(each.failure)}
    sound = {each.line for each in attempts.values() if not each.failure}
    for id_, (line, recipe, file, failure) in sorted(attempts.items()):
        if line in sound or not (said := without_students_code(recipe, file)):
            continue
        shared = _lines(said) & _lines(failure)
        recurs = shared == _lines(said)
        options = [x.removeprefix("--") for x in line.build if x[:1] == "-" and len(x) > 2]
        is_refused = any(x in error for error in filter(_IS_ERROR.search, shared) for x in options)
        if is_refused or (recurs and _LACKING.search(said)):
            raise _unworkable(line.build, said)
        if recurs:  # such as for a missing file, which its few users may all have left out
            doubted.add(id_)
    return doubted


def _lines(failure: str) -> set[str]:
    """Without temporary files' names, and without the count of errors."""
    return set(re.sub(r"\bcc\w{6}\.|(?m:^\d+ (error|warning)s?$)", "", failure).splitlines()) - {""}
