"""The players of a hosted game."""

from dataclasses import replace

from cutcard.core import Game
from cutcard.core.errors import ConfigError
from cutcard.core.faults import Reason
from cutcard.core.paths import inner_path
from cutcard.match.kinds import kind_of
from cutcard.match.spec import Program

from .builder import Builder
from .entry import Entry
from .game_files import handout_of, with_handout
from .intake.files import Files, Submission, Unreadable
from .java.javac import LEAN_COMPILER
from .java.runtime import jvm_flags
from .runtime import Runtime


class Hosted(Runtime):
    """They extend no class of ours, so the handout's `entry` says what and where they are."""

    name = "hosted"
    suffixes = ("",)

    def players_in(self, files: Files, game: Game) -> dict[str, str]:
        return {}

    def prepare(self, entry: Entry, submission: Submission, builder: Builder) -> Program:
        game, own = builder.game, submission.files
        if kind_of(game).programs:
            entry = entry if entry.command else _with_command(entry, own, builder)
            return replace(builder.command(entry, own), hosted=True)
        if entry.command:
            raise ConfigError(f"{entry.id} has a `command`, but {game.name} calls Python")
        if not any(name.endswith(".py") for name in own):
            raise Unreadable("it has no Python file", Reason.NO_PLAYER)
        arguments = ("", "", "", "".join(handout_of(game).entries))
        digest = builder.snapshots.add(with_handout(own, game))
        return Program(digest, arguments, python=True, hosted=True)


def _with_command(entry: Entry, own: Files, builder: Builder) -> Entry:
    chosen = next(each for each in kind_of(builder.game).programs if inner_path(each.file) in own)
    command, build = chosen.command, chosen.build
    # Left to itself, a JVM sizes its heap by the machine, and breaks the memory limit.
    if command[0] == "java":
        command = ("java", *jvm_flags(builder.limits), *command[1:])
    if build[:1] == ("javac",):
        build = (*LEAN_COMPILER, *build[1:])
    return replace(entry, command=command, build=build)
