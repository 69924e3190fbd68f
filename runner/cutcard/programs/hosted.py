"""The players of a hosted game."""

from __future__ import annotations

from cutcard.core.errors import ConfigError
from cutcard.core.faults import Reason
from cutcard.core.paths import inner_path
from cutcard.match.commands import MissingProgram, find_program, is_own_file
from cutcard.match.hosted.game import programs_of
from cutcard.match.spec import Program

from .builder import Builder
from .game_files import handout_of, with_handout
from .intake.files import Files, Unreadable
from .java.javac import LEAN_COMPILER
from .java.runtime import jvm_flags


def hosted_program(own: Files, builder: Builder) -> Program:
    """`own` has been laid over the handout, so it holds the entry."""
    files, handout = with_handout(own, builder.game), handout_of(builder.game)
    assert handout
    if not (programs := programs_of(builder.game)):
        if not any(name.endswith(".py") for name in own):
            raise Unreadable("it has no Python file", Reason.NO_PLAYER)
        entry = "".join(handout.entries)
        return Program(builder.snapshots.add(files), ("", "", "", entry), python=True, hosted=True)

    chosen = next(each for each in programs if inner_path(each.file) in own)
    command, build = chosen.command, chosen.build
    # Left to itself, a JVM sizes its heap by the machine, and breaks the memory limit.
    if command[0] == "java":
        command = ("java", *jvm_flags(builder.limits), *command[1:])
    if build[:1] == ("javac",):
        build = (*LEAN_COMPILER, *build[1:])
    digest = builder.snapshots.add(builder.build(files, build) if build else files)
    if not is_own_file(command[0], builder.snapshots.folder / digest):
        try:
            find_program(command[0])
        except MissingProgram as error:
            raise ConfigError(f"the command for {chosen.file}: {error}") from None
    return Program(digest, command, hosted=True)
