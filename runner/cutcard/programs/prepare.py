"""Turn entries into programs. A bad submission becomes a program that fails to load."""

import json
import os
import site
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib.machinery import PathFinder
from pathlib import Path, PurePosixPath

from pydantic import BaseModel, TypeAdapter, ValidationError

from cutcard.cache import code_version
from cutcard.core import Game
from cutcard.core.faults import Reason
from cutcard.core.game import classes_of
from cutcard.core.text import ConfigError, Context, CutcardError, Note, RunnerError, one_line
from cutcard.match import protocol
from cutcard.match.blame import CHOOSE_ONE
from cutcard.match.spec import Entrant, Program
from cutcard.sandbox.imports import modules_of
from cutcard.sandbox.process import Launch
from cutcard.sdk import _imports
from cutcard.sdk._host import BASE_FOLDER
from cutcard.sdk._notebook import CELL_MARK

from .builder import BuildCutShort, Builder, Runtime, compiler_of, doubtful_builds
from .entry import NO_RECIPE, Entry, Recipe
from .game_files import handout_of, is_ours, parts_of, staff_files
from .hosted import Hosted
from .importing import plugin_file
from .intake.files import Files, Guess, Submission, Unreadable, list_path
from .mentions import mended
from .python import builtin_program
from .reading import SubmissionReader, content_of, too_large
from .snapshots import Snapshots, read_tree

_MOST_ARGUMENT_BYTES = 2**16  # a request to start a player must fit in one message
_RUNNER = f"{BASE_FOLDER}/imports.py"
_made = cache(lambda: TypeAdapter(tuple[Program, list[Note]]))  # not before it is needed


@dataclass(frozen=True)
class Prepared:
    entry: Entry
    entrant: Entrant
    repairs: tuple[Note, ...] = ()
    content: str | None = None  # a hash of the files, whatever their names, if they were read
    source: str | None = None  # their snapshot, before any build; None if there is no program


@dataclass(frozen=True)
class Preparer:
    builder: Builder
    runtimes: Sequence[Runtime]
    for_others: Recipe = NO_RECIPE  # runs what no runtime can
    password: str | None = None

    def prepare_all(self, entries: Sequence[Entry], context: Context) -> list[Prepared]:
        pool = ThreadPoolExecutor(context.jobs)
        try:
            prepared = []
            for each in pool.map(self._prepare, entries):
                prepared.append(each)
                context.progress("players", len(prepared), len(entries))
            doubted = doubtful_builds(self.builder)
            note = Note.of(Guess.BUILD_IN_DOUBT)
            return [
                replace(each, repairs=(*each.repairs, note)) if each.entry.id in doubted else each
                for each in prepared
            ]
        except OSError as error:
            raise RunnerError(f"could not take a copy of the submissions: {error}") from error
        finally:
            self.builder.cancelled = True
            pool.shutdown(cancel_futures=True)
            self.builder.close()

    def _prepare(self, entry: Entry) -> Prepared:
        game, snapshots = self.builder.game, self.builder.snapshots
        if entry.builtin:
            return self._built_in(entry, entry.builtin)
        submission, content, source = Submission(repairs=list(entry.repairs)), None, None
        try:
            for_others = NO_RECIPE if self._is_hosted else self.for_others
            reader = SubmissionReader(game, self.runtimes, for_others, self.password)
            entry = reader.read(entry, submission)
            content = content_of(submission.files)
            if refusal := too_large(submission.files):
                source = snapshots.add({})  # it was read, so it is marked
                raise refusal
            source = snapshots.add(submission.files)
            program = mended(self._remembered(entry, submission, source), submission, snapshots)
            program = rehearsed(program, submission, self.builder)
        except Unreadable as error:
            program = Program(failure=str(error), reason=error.reason, advice=error.advice)
            source = None if isinstance(error, _NoRuntime) else source
            if isinstance(error, BuildCutShort):
                submission.tidied(Guess.BUILD_CUT_SHORT)
        except (CutcardError, OSError):
            raise  # about this machine, so it would be the same for everyone
        except Exception as error:
            # Our own slip must not stop the class. As unreadable, it gets no mark, not a zero.
            program = Program(failure=f"cutcard could not read it: {one_line(repr(error))}")
            source = None
        entrant = Entrant(entry.id, program, entry.ranked)
        return Prepared(entry, entrant, (*submission.repairs,), content, source)

    @property
    def _is_hosted(self) -> bool:
        return isinstance(self.runtimes[0], Hosted)

    def _built_in(self, entry: Entry, name: str) -> Prepared:
        """A staff file is loaded as a submission is, but what is wrong is the teacher's to mend."""
        if player := classes_of(self.builder.game).get(name):
            program = builtin_program(player, self.builder)
            # Ours play as they always did, and a local plugin's are among the terms.
            is_known = is_ours(player) or plugin_file(type(self.builder.game))
            content = None if is_known else program.digest
            return Prepared(entry, Entrant(entry.id, program, entry.ranked), content=content)
        path = staff_files(self.builder.game)[name]
        if not path.exists():
            raise ConfigError(f"builtin:{name} is not here: there is no {path}")
        items = [item for part in parts_of(path) for item in list_path(part)]
        file = path.name if path.is_file() and path.suffix == ".py" else ""
        as_submitted = replace(entry, builtin=None, items=lambda: items, player=file)
        prepared = replace(self, password=None)._prepare(as_submitted)
        if failure := prepared.entrant.program.failure:
            raise ConfigError(f"the staff player {path} cannot play: {failure}")
        entry = replace(entry, command=prepared.entry.command, build=prepared.entry.build)
        return replace(prepared, entry=entry, repairs=())

    def _remembered(self, entry: Entry, submission: Submission, source: str) -> Program:
        """What an earlier run made of a submission, so that it is not looked through again."""
        if entry.command or self._is_hosted:  # the build is remembered, and the rest is quick
            return self._program(entry, submission)
        cache, terms = self.builder.snapshots.cache, self.builder.terms
        key = ["program", source, tuple(submission.repairs), entry.player, entry.ids]
        plugins = [each.content for each in terms.plugins]
        stamp = [code_version(), terms.digest, plugins, compiler_of("javac")]
        if kept := cache.get(key, stamp):
            program, repairs = _made().validate_json(kept)
            if self.builder.snapshots.get(program.digest) is not None:
                submission.repairs = repairs
                return program
        program = self._program(entry, submission)
        cache.put(key, _made().dump_json((program, submission.repairs)), stamp)
        return program

    def _program(self, entry: Entry, submission: Submission) -> Program:
        if entry.command and not self._is_hosted:
            return self.builder.command(entry, submission.files)
        runtime = self._runtime_for(entry, submission.files)
        program = runtime.prepare(entry, submission, self.builder)
        if len(json.dumps(program.arguments)) > _MOST_ARGUMENT_BYTES:
            raise Unreadable("its files' names are too long to start it with; shorten them")
        if is_ours(type(runtime)):
            return program
        return replace(program, choice=" ".join([program.digest, *program.arguments]))

    def _runtime_for(self, entry: Entry, files: Files) -> Runtime:
        players = {each: each.players_in(files, self.builder.game) for each in self.runtimes}
        claiming = (
            [each for each, found in players.items() if entry.player in (*found, *found.values())]
            or [each for each, found in players.items() if any(map(entry.is_named_in, found))]
            or [each for each, found in players.items() if found]
        )
        if len(claiming) > 1:
            found = [f"{n} in {file}" for each in claiming for n, file in players[each].items()]
            problem = f"players in several languages: {one_line(', '.join(found), 500)}"
            raise _NoRuntime(problem, Reason.SEVERAL_PLAYERS, CHOOSE_ONE)
        # With no player in sight, the runtime of whatever is there can say best what is wrong.
        for runtime in claiming or self.runtimes:
            if any(name.endswith(runtime.suffixes) for name in files):
                return runtime
        suffixes = ", ".join(suffix for each in self.runtimes for suffix in each.suffixes)
        listed = one_line(", ".join(one_line(name, 60) for name in sorted(files)))
        problem = f"it has no program ({suffixes}), only {listed}"
        raise _NoRuntime(problem, advice="; other languages need a `command:`")


class _NoRuntime(Unreadable):
    """There is no program to mark, not even one that fails."""


class Report(BaseModel):
    text: str = ""  # of the notebook as it will play; none if that is whole
    left_out: list[str] = []
    is_sure: bool  # that none of that can have defined or trained the player


def rehearsed(program: Program, submission: Submission, builder: Builder) -> Program:
    own, terms = submission.files, builder.terms
    for given in program.arguments[3:] if program.python else ():
        file = f"{os.path.splitext(given)[0]}.py"  # an entry may be named as a notebook
        if not own.get(file, b"").startswith(CELL_MARK.encode()):
            continue
        modules = " ".join(PurePosixPath(x).stem for x in own if x.endswith(".py") and x != file)
        # Installing a library changes what fails.
        installed = [os.stat(x).st_mtime for x in site.getsitepackages() if os.path.isdir(x)]
        stamp = [code_version(), installed, terms.limits.start, terms.limits.caps, terms.preload]
        rehearse = partial(_rehearse, builder, program.digest, file, modules)
        said = builder.snapshots.cache.memo(["rehearsal", program.digest, file], rehearse, stamp)
        report = Report.model_validate_json(said)
        if not report.is_sure:
            submission.tidied(Guess.HALF_RUN, file=file)
        if report.left_out:
            wording = "left out {parts:8}, since {file} fails or takes too long when it runs whole"
            submission.repaired(Guess.DROPPED_LINES, wording, parts=report.left_out, file=file)
            files = builder.snapshots.get(program.digest) or {}
            digest = builder.snapshots.add(files | {file: report.text.encode(errors="replace")})
            program = replace(program, digest=digest, choice=f"{program.choice} {report.left_out}")
    return program


def _rehearse(builder: Builder, digest: str, file: str, modules: str) -> bytes:
    """Run it whole, or else without what fails, or else only its definitions."""
    terms, is_slow, files = builder.terms, False, builder.snapshots.folder / digest
    greeting = protocol.start(builder.game.name, terms, rules={}, seat=1, seed=0)
    for how in ("whole", "apart", "definitions"):
        arguments = (how, modules, "cutcard.sdk:Player", "", "", file)
        launch = Launch(files, arguments, terms.limits.caps, python=True, preload=terms.preload)
        launch = replace(launch, main="cutcard.sdk._rehearsal")
        if how == "apart" and is_slow:
            continue
        try:
            with builder.sandbox() as sandbox:
                said = builder.finish(sandbox, launch, file, terms.limits.start, greeting)
            return Report.model_validate_json(said).model_dump_json().encode()
        except (Unreadable, ValidationError) as error:  # the host's report of an error is invalid
            is_slow = isinstance(error, Unreadable)
    return b'{"is_sure": false}'


@dataclass(frozen=True)
class ImportRules:
    allow: tuple[str, ...] | None = None  # None allows every installed package
    deny: tuple[str, ...] = ()

    def bind(self, program: Program, source: str, game: Game, snapshots: Snapshots) -> Program:
        """`source` is the snapshot of the student's own files."""
        arguments = program.arguments if program.python else _through_runner(program.arguments)
        if self == ImportRules() or not arguments:
            return program
        files, given = read_tree(snapshots.folder / program.digest), handout_of(game).given
        teachers = [x for x in files if x.startswith(BASE_FOLDER) or files[x] == given.get(x)]
        rules = {"allow": self.allow, "deny": self.deny, "teachers": sorted([*teachers, _RUNNER])}
        files[_imports.IMPORT_RULES] = json.dumps(rules).encode()
        runner = {} if program.python else {_RUNNER: Path(_imports.__file__).read_bytes()}
        digest, imports = snapshots.add(files | runner), json.dumps([self.allow, self.deny])
        hints = (*program.hints, *self._hints(snapshots.folder / source, files))
        return replace(program, digest=digest, arguments=arguments, imports=imports, hints=hints)

    def _hints(self, source: Path, files: Files) -> list[Note]:
        """An import in a rare branch may never run in `check`."""
        at_hand = {Path(part).stem for name in files for part in name.split("/")}
        broken = []
        for name in sorted(modules_of(source).imported):
            top = name.partition(".")[0]
            # A module that is nowhere is a stray file's slip, and no matter for the rules.
            is_package = top not in at_hand and PathFinder.find_spec(top) is not None
            broken.append(_imports.broken_rule(name, self.allow if is_package else None, self.deny))
        return [Note.of("forbidden_import", rule=each) for each in broken if each]


def _through_runner(command: tuple[str, ...]) -> tuple[str, ...]:
    """It is empty for a command that does not run a Python file or module."""
    places = [place for place, word in enumerate(command) if word == "-m" or word.endswith(".py")]
    if not places or command[0] not in ("python", "python3") or "-c" in command:
        return ()
    return (*command[: places[0]], _RUNNER, *command[places[0] :])
