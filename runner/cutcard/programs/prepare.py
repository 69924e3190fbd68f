"""Turn entries into programs. A bad submission becomes a program that fails to load."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from cutcard.core.context import Context
from cutcard.core.errors import ConfigError, CutcardError, RunnerError
from cutcard.core.faults import Reason
from cutcard.core.text import one_line, shorten
from cutcard.match.blame import CHOOSE_ONE
from cutcard.match.commands import MissingProgram, find_program, is_own_file
from cutcard.match.hosted.game import HostedGame, programs_of
from cutcard.match.spec import Entrant, Program
from cutcard.sdk._loader import holds_id

from .builder import BuildCutShort, Builder
from .entry import Entry
from .game_files import parts_of, staff_files, with_handout
from .hosted import hosted_program
from .intake.files import Files, Guess, Repair, Submission, Unreadable, list_path
from .python import builtin_program
from .reading import Reader, content_of, too_large
from .runtime import Runtime
from .snapshots import digest_of

_MOST_ARGUMENT_BYTES = 2**16  # a request to start a player must fit in one message


@dataclass(frozen=True)
class Prepared:
    entry: Entry
    entrant: Entrant
    repairs: tuple[Repair, ...] = ()
    content: str | None = None  # a hash of the files, whatever their names, if they were read
    source: str | None = None  # their snapshot, before any build; None if there is no program


def prepare_all(
    entries: Sequence[Entry],
    builder: Builder,
    runtimes: Mapping[str, Runtime],
    password: str | None,
    context: Context,
) -> list[Prepared]:
    pool = ThreadPoolExecutor(context.jobs)
    try:
        prepared = []
        for each in pool.map(lambda e: _prepare(e, builder, runtimes, password), entries):
            prepared.append(each)
            context.progress("players", len(prepared), len(entries))
        return prepared
    except OSError as error:
        raise RunnerError(f"could not take a copy of the submissions: {error}") from error
    finally:
        builder.cancel()
        pool.shutdown(cancel_futures=True)
        builder.close()


def _prepare(
    entry: Entry, builder: Builder, runtimes: Mapping[str, Runtime], password: str | None
) -> Prepared:
    if entry.command and isinstance(builder.game, HostedGame) and not programs_of(builder.game):
        raise ConfigError(f"{entry.id} has a `command`, but {builder.game.name} calls Python")
    if entry.builtin in staff_files(builder.game):
        return _prepare_staff(entry, builder, runtimes)
    if entry.builtin:
        program = builtin_program(entry.builtin, builder)
        return Prepared(entry, Entrant(entry.id, program, entry.ranked), content=program.digest)

    submission, content, source = Submission(repairs=list(entry.repairs)), None, None
    try:
        reader = Reader(builder.game, runtimes.values(), builder.for_others, password)
        entry = reader.read(entry, submission)
        content = content_of(submission.files)
        recipe = _recipe(entry, submission)
        if made := builder.recall(recipe):
            source, program, repairs = made
            return Prepared(
                entry, Entrant(entry.id, program, entry.ranked), repairs, content, source
            )
        if refusal := too_large(submission.files):
            source = builder.snapshots.add({})  # it was read, so it is marked
            raise refusal
        is_hosted, runtime = isinstance(builder.game, HostedGame), None
        if not entry.command and not is_hosted:
            runtime = _runtime_for(entry, submission.files, builder, runtimes)
        source = builder.snapshots.add(submission.files)
        if runtime:
            program = runtime.prepare(entry, submission, builder)
        elif entry.command:
            program = replace(_command_program(entry, submission.files, builder), hosted=is_hosted)
        else:
            program = hosted_program(submission.files, builder)
        if len(json.dumps(program.arguments)) > _MOST_ARGUMENT_BYTES:
            raise Unreadable("its files' names are too long to start it with; shorten them")
        if runtime:
            builder.remember(recipe, (source, program, (*submission.repairs,)))
    except Unreadable as error:
        program = Program(failure=str(error), reason=error.reason, advice=error.advice)
        if isinstance(error, BuildCutShort):
            submission.note("gave up on its build", routine=True, guess=Guess.BUILD_CUT_SHORT)
    except (CutcardError, OSError):
        raise  # about this machine, so it would be the same for everyone
    except Exception as error:
        # Our own slip must not stop the class. As unreadable, it gets no mark, not a zero.
        program = Program(failure=f"cutcard could not read it: {one_line(repr(error))}")
        source = None
    entrant = Entrant(entry.id, program, entry.ranked)
    return Prepared(entry, entrant, (*submission.repairs,), content, source)


def _prepare_staff(entry: Entry, builder: Builder, runtimes: Mapping[str, Runtime]) -> Prepared:
    """It is loaded as a submission is, but what is wrong with it is the teacher's to mend."""
    path = staff_files(builder.game)[entry.builtin or ""]
    if not path.exists():
        raise ConfigError(f"builtin:{entry.builtin} is not here: there is no {path}")
    items = [item for part in parts_of(path) for item in list_path(part)]
    player = path.name if path.is_file() and path.suffix == ".py" else ""
    as_submitted = replace(entry, builtin=None, items=lambda: items, player=player)
    prepared = _prepare(as_submitted, builder, runtimes, None)
    if failure := prepared.entrant.program.failure:
        raise ConfigError(f"the staff player {path} cannot play: {failure}")
    return Prepared(entry, prepared.entrant, content=prepared.content)


def _recipe(entry: Entry, submission: Submission) -> str:
    """All of an entry that decides what a runtime makes of it."""
    files = digest_of(submission.files)
    return json.dumps([files, submission.repairs, entry.player, entry.ids, entry.command])


def _runtime_for(
    entry: Entry, files: Files, builder: Builder, runtimes: Mapping[str, Runtime]
) -> Runtime:
    players = {runtime: runtime.players_in(files, builder.game) for runtime in runtimes.values()}

    def is_theirs(name: str) -> bool:
        return any(holds_id(name, each) for each in entry.ids)

    claiming = (
        [each for each, found in players.items() if entry.player in (*found, *found.values())]
        or [each for each, found in players.items() if any(map(is_theirs, found))]
        or [each for each, found in players.items() if found]
    )
    if len(claiming) > 1:
        found = [f"{name} in {file}" for each in claiming for name, file in players[each].items()]
        raise Unreadable(
            f"players in several languages: {one_line(', '.join(found), 500)}",
            Reason.SEVERAL_PLAYERS,
            CHOOSE_ONE,
        )
    # With no player in sight, the runtime of whatever is there can say best what is wrong.
    for runtime in claiming or runtimes.values():
        if any(name.endswith(runtime.suffixes) for name in files):
            return runtime
    suffixes = ", ".join(suffix for each in runtimes.values() for suffix in each.suffixes)
    listed = shorten(", ".join(one_line(name, 60) for name in sorted(files)), 200)
    raise Unreadable(
        f"it has no program ({suffixes}), only {listed}",
        advice="; other languages need a `command:`",
    )


def _command_program(entry: Entry, files: Files, builder: Builder) -> Program:
    files = with_handout(files, builder.game)
    digest = builder.snapshots.add(builder.build(files, entry.build) if entry.build else files)
    if not is_own_file(entry.command[0], builder.snapshots.folder / digest):
        try:
            find_program(entry.command[0])
        except MissingProgram as error:
            raise ConfigError(f"the command of {entry.id}: {error}") from None
    return Program(digest, entry.command)
