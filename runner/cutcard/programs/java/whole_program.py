"""Make a teacher's `java` and `javac` lines work for packages and jars, as an IDE would."""

import itertools
import os
import posixpath

from cutcard.core.paths import inner_path
from cutcard.match.commands import CLASS_PATH, Words, steps_of
from cutcard.match.spec import Limits
from cutcard.programs.entry import Recipe
from cutcard.programs.intake.files import Files
from cutcard.sdk._host import BASE_FOLDER

from .javac import LEAN_COMPILER
from .project import Project, Type, outline, type_in_class_file
from .runtime import jvm_flags

_SOURCES = f"{BASE_FOLDER}/src"


def main_class(file: str, files: Files) -> Type | None:
    if file.endswith(".class"):
        return type_in_class_file(file, files[file])
    types = outline(file, files[file])[1] if file.endswith(".java") else []
    stem = posixpath.basename(file).removesuffix(".java")
    return max(types, key=lambda each: (each.public, each.name == stem), default=None)


def for_java(recipe: Recipe, file: str, files: Files, limits: Limits) -> tuple[Recipe, Files]:
    """The lines, and the files that they need besides. An option of the teacher's always stands."""
    command, added = recipe.command, {}
    jars = [name for name in sorted(files) if name.endswith(".jar")]
    class_path: dict[Words, str] = {CLASS_PATH: os.pathsep.join([".", *jars])} if jars else {}
    options = dict(class_path)
    if main := main_class(file, files):
        project, classes = Project(files), _classes_folder(command)
        options[("-sourcepath", "--source-path")] = _SOURCES
        options |= {("-d",): classes} if command[0] == "java" else {}
        for each in project.needed_by(main):
            is_source, built = project.is_source(each), f"{classes}/{each.path}.class"
            path = f"{_SOURCES}/{project.source_path(each)}" if is_source else built
            added[posixpath.normpath(path)] = files[each.file]
    # Left to itself, a JVM sizes its heap by the machine, and breaks the memory limit.
    if command[0] == "java":
        command = ("java", *jvm_flags(limits), *_with_defaults(command, class_path))
    build: Words = ()
    for step in steps_of(recipe.build):
        if step[0] == "javac":  # a jar may hold an old build of the same classes
            step = (*LEAN_COMPILER, "-Xprefer:source", *_with_defaults(step, options))
        build += ("&&", *step)
    return Recipe(command, build[1:]), added


def _classes_folder(command: Words) -> str:
    """Where `java` will look first."""
    given = next((x for flag, x in itertools.pairwise(command) if flag in CLASS_PATH), "")
    folders = (inner_path(x) or "." for x in given.split(":") if not x.endswith((".jar", "*")))
    return next(folders, ".")


def _with_defaults(command: Words, options: dict[Words, str]) -> Words:
    """Its arguments, after each option that it has under none of that option's names."""
    lacking = [names for names in options if {*names}.isdisjoint(command)]
    return (*(word for names in lacking for word in (names[0], options[names])), *command[1:])
