"""The players of a hosted game."""

from dataclasses import replace
from pathlib import PurePosixPath

from cutcard.core import Game
from cutcard.core.errors import ConfigError
from cutcard.core.faults import Reason
from cutcard.core.paths import inner_path
from cutcard.core.text import one_line
from cutcard.match.commands import filled, plain
from cutcard.match.kinds import kind_of
from cutcard.match.spec import Program

from .builder import Builder
from .entry import Entry, Recipe
from .game_files import with_handout
from .intake.files import Files, Submission, Unreadable
from .java.whole_program import for_java, main_class
from .python import hosted_program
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
            if entry.command:
                return replace(builder.command(entry, own), hosted=True)
            return replace(_by_the_games_line(entry, submission, builder), hosted=True)
        if entry.command:
            raise ConfigError(f"{entry.id} has a `command`, but {game.name} calls Python")
        if not any(name.endswith(".py") for name in own):
            raise Unreadable("it has no Python file", Reason.NO_PLAYER)
        return hosted_program(entry, submission, builder)


def _by_the_games_line(entry: Entry, submission: Submission, builder: Builder) -> Program:
    programs = kind_of(builder.game).programs
    chosen = next(each for each in programs if inner_path(each.file) == submission.entry)
    line, files = Recipe(chosen.command, chosen.build), dict(submission.files)
    found, file = submission.file, _usable_name(submission, line)
    if file != found:
        submission.repaired("renamed", "renamed {file} to {to}", file=found, to=file)
        files[file] = files.pop(found)
    main = main_class(file, files)
    name = main.full_name if main else PurePosixPath(file).stem
    # A line may spell out the file, or the Java class that has the file's name.
    spelled = {found: "{file}", f"./{found}": "{file}"} if file != found else {}
    command, build = ([spelled.get(word, word) for word in words] for words in line)
    if main and command[0] == "java":
        command = ["{name}" if word == PurePosixPath(found).stem else word for word in command]
    recipe = Recipe(filled(command, file, name), filled(build, file, name))
    recipe, added = for_java(recipe, file, with_handout(files, builder.game), builder.limits)
    return builder.command(replace(entry, **recipe._asdict()), added | files, file, line)


def _usable_name(submission: Submission, line: Recipe) -> str:
    """For the player's file: one that javac accepts, and that cannot change what a line means."""
    path, words = PurePosixPath(submission.file), {*line.command, *line.build} - {"{file}"}
    if (main := main_class(str(path), submission.files)) and main.public:
        path = path.with_stem(main.name)
    elif any("{file}" in word or "{name}" in word for word in words):
        path = path.with_name(plain(path.name))
    if plain(folder := str(path.parent)) != folder and any("{file}" in word for word in words):
        raise Unreadable(f"its folder {one_line(folder)} needs a name of letters and digits")
    return str(path)
