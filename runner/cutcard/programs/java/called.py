"""The players of a Java engine that calls their classes."""

import re

from cutcard.core.faults import Reason
from cutcard.core.text import ConfigError, worded
from cutcard.match import jvm
from cutcard.match.spec import Program
from cutcard.programs.builder import Builder, built_handout
from cutcard.programs.entry import Entry
from cutcard.programs.game_files import handout_of
from cutcard.programs.intake.archives import zip_of
from cutcard.programs.intake.files import Submission, Unreadable

from .project import Project, main_class, type_in_class_file
from .runtime import compiled, host_jar, java_command, loader_jar


def called_program(entry: Entry, submission: Submission, builder: Builder) -> Program:
    """Only the engine says which base class it wants, so `Called.java` chooses the subclass."""
    builder.once(host_jar)  # which says so if there is no JDK
    handout, own = handout_of(builder.game), submission.files
    course = handout.files | builder.once(built_handout)
    types = [x for n in course if n.endswith(".class") and (x := type_in_class_file(n, course[n]))]
    jars = sorted(name for name in course if name.endswith(".jar"))
    if not (types or jars):
        raise ConfigError(worded("needs_java_build", game=builder.game.name))
    # A stray copy of one of the engine's classes must not take its place.
    given, may_replace = {x.path for x in types}, {submission.file, *(handout.editable or ())}
    strays = {n for n in own.keys() - may_replace if (x := main_class(n, own)) and x.path in given}
    project = Project({name: own[name] for name in own.keys() - strays}, api=())
    project.edited = sorted(x for x in own.keys() & may_replace if x.endswith(".java"))
    if not (player := main_class(submission.file, own)):
        raise Unreadable(f"{submission.file} has no class", Reason.NO_PLAYER)
    classes = zip_of({f"{each.path}.class": course[each.file] for each in types})
    ours = (builder.once(loader_jar)[jvm.JAR], classes, *(course[name] for name in jars))
    files, path = compiled(project, player, submission, builder, *ours)
    roots = sorted({each.file.removesuffix(f"{each.path}.class") or "." for each in types})
    others = [
        x for x in (*project.needed_by(player), *project.unused_by(player)) if "$" not in x.name
    ]
    names = [
        x.full_name for x in sorted(others, key=lambda x: x.name != (entry.player or player.name))
    ]
    command = java_command(builder, [path[1], *roots, *jars, *path[2:]], *jvm.SEEDED, jvm.CALLED)
    methods = re.findall(r"\b([a-z]\w{0,60}) ?\(", own[submission.file].decode(errors="replace"))
    places = project.places(player, {name: name for name in methods[:500]})
    digest = builder.snapshots.add(files | builder.once(built_handout))
    return Program(digest, (*command, *names[:200]), hosted=True, places=places)
