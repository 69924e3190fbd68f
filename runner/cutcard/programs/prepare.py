"""Turn entries into programs. A bad submission becomes a program that fails to load."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache

from pydantic import TypeAdapter

from cutcard.cache import code_version
from cutcard.core.context import Context
from cutcard.core.errors import ConfigError, CutcardError, RunnerError
from cutcard.core.faults import Reason
from cutcard.core.game import classes_of
from cutcard.core.notes import Note
from cutcard.core.text import one_line, shorten
from cutcard.match.blame import CHOOSE_ONE
from cutcard.match.spec import Entrant, Program

from .builder import BuildCutShort, Builder, compiler_of, doubtful_builds
from .entry import NO_RECIPE, Entry, Recipe
from .game_files import is_ours, parts_of, staff_files
from .hosted import Hosted
from .importing import plugin_file
from .intake.files import Files, Guess, Submission, Unreadable, list_path
from .python import builtin_program
from .reading import SubmissionReader, content_of, too_large
from .rehearsal import rehearsed
from .runtime import Runtime
from .windows_paths import mended

_MOST_ARGUMENT_BYTES = 2**16  # a request to start a player must fit in one message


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
            note = Note.of(Guess.BUILD_IN_DOUBT, "could not tell why its build fails here")
            return [
                replace(each, repairs=(*each.repairs, note)) if each.entry.id in doubted else each
                for each in prepared
            ]
        except OSError as error:
            raise RunnerError(f"could not take a copy of the submissions: {error}") from error
        finally:
            self.builder.cancel()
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
                submission.tidied(Guess.BUILD_CUT_SHORT, "gave up on its build")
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
        listed = shorten(", ".join(one_line(name, 60) for name in sorted(files)), 200)
        problem = f"it has no program ({suffixes}), only {listed}"
        raise _NoRuntime(problem, advice="; other languages need a `command:`")


class _NoRuntime(Unreadable):
    """There is no program to mark, not even one that fails."""


@cache
def _made() -> TypeAdapter[tuple[Program, list[Note]]]:
    return TypeAdapter(tuple[Program, list[Note]])
