"""The players of a hosted game, and the built-in runtimes that any other game has instead."""

import itertools
import os
from dataclasses import replace
from pathlib import PurePosixPath

from cutcard.core import hookimpl
from cutcard.core.faults import Reason
from cutcard.core.paths import inner_path
from cutcard.core.text import ConfigError, one_line
from cutcard.match.commands import CLASS_PATH, Words, filled, plain, steps_of
from cutcard.match.kinds import kind_of
from cutcard.match.spec import Limits, Program
from cutcard.sdk._host import BASE_FOLDER

from .builder import Builder, Runtime
from .entry import Entry, Recipe
from .game_files import with_handout
from .intake.files import Files, Submission, Unreadable
from .java.project import Project, main_class
from .java.runtime import LEAN_COMPILER, Java, jvm_flags
from .python import Python, hosted_program


class Hosted(Runtime):
    """They extend no class of ours, so the handout's `entry` says what and where they are."""

    name = "hosted"
    suffixes = ("",)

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
        submission.repaired("renamed", file=found, to=file)
        files[file] = files.pop(found)
    main = main_class(file, files)
    name = main.full_name if main else PurePosixPath(file).stem
    # A line may spell out the file, or the Java class that has the file's name.
    spelled = {found: "{file}", f"./{found}": "{file}"} if file != found else {}
    command, build = ([spelled.get(word, word) for word in words] for words in line)
    if main and command[0] == "java":
        command = ["{name}" if word == PurePosixPath(found).stem else word for word in command]
    recipe = Recipe(filled(command, file, name), filled(build, file, name))
    recipe, added = _for_java(recipe, file, with_handout(files, builder.game), builder.limits)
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


def _for_java(recipe: Recipe, file: str, files: Files, limits: Limits) -> tuple[Recipe, Files]:
    """Lines that work for packages and jars, and the files for them. A teacher's option stands."""
    command, added, sources = recipe.command, {}, f"{BASE_FOLDER}/src"
    jars = [name for name in sorted(files) if name.endswith(".jar")]
    class_path: dict[Words, str] = {CLASS_PATH: os.pathsep.join([".", *jars])} if jars else {}
    options = dict(class_path)
    if main := main_class(file, files):
        given = next((x for flag, x in itertools.pairwise(command) if flag in CLASS_PATH), "")
        folders = (inner_path(x) or "." for x in given.split(":") if not x.endswith((".jar", "*")))
        project, classes = Project(files), next(folders, ".")  # where `java` will look first
        options[("-sourcepath", "--source-path")] = sources
        options |= {("-d",): classes} if command[0] == "java" else {}
        for each in project.needed_by(main):
            is_source, built = project.is_source(each), f"{classes}/{each.path}.class"
            path = f"{sources}/{project.source_path(each)}" if is_source else built
            added[str(PurePosixPath(path))] = files[each.file]
    # Left to itself, a JVM sizes its heap by the machine, and breaks the memory limit.
    if command[0] == "java":
        command = ("java", *jvm_flags(limits), *_with_defaults(command, class_path))
    build: Words = ()
    for step in steps_of(recipe.build):
        if step[0] == "javac":  # a jar may hold an old build of the same classes
            step = (*LEAN_COMPILER, "-Xprefer:source", *_with_defaults(step, options))
        build += ("&&", *step)
    return Recipe(command, build[1:]), added


def _with_defaults(command: Words, options: dict[Words, str]) -> Words:
    """Its arguments, after each option that it has under none of that option's names."""
    lacking = [names for names in options if {*names}.isdisjoint(command)]
    return (*(word for names in lacking for word in (names[0], options[names])), *command[1:])


@hookimpl
def cutcard_runtimes() -> list[Runtime]:
    return [Python(), Java()]
