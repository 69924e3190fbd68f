"""Compile a Java player, and give the command that runs it."""

from __future__ import annotations

import io
import os
import posixpath
import re
import shutil
import zipfile
from pathlib import Path

from cutcard.core import Game
from cutcard.core.errors import ConfigError, RunnerError
from cutcard.intake.entry import Entry
from cutcard.intake.files import Files, Submission, Unreadable
from cutcard.match.spec import MB, Limits, Program
from cutcard.sdk import BlackjackPlayer, HighLowPlayer
from cutcard.sdk._host import BASE_FOLDER
from cutcard.sdk._loader import LoadError, choose

from ..runtime import Runtime
from ..snapshots import read_tree
from ..workshop import BuildFailed, Workshop
from .outline import Type
from .project import Project

SOURCES = Path(__file__).with_name("src")

_BASES = {BlackjackPlayer: "foop.Player", HighLowPlayer: "cutcard.HighLowPlayer"}
_QUESTIONS = ("make_bet", "buy_insurance", "do_surrender", "do_split", "do_double", "hit_me")
_METHODS = {name: name for name in _QUESTIONS} | {"make_move": "makeMove", "make_bid": "makeBid"}

# One collector thread, no statistics file in /tmp, and only the quick compiler.
_LEAN = ("-XX:+UseSerialGC", "-XX:-UsePerfData", "-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir=.")
_JAVAC = (
    "javac",
    *(f"-J{flag}" for flag in (*_LEAN, "-Xmx512m", "-Dfile.encoding=UTF-8")),
    *("-encoding", "UTF-8", "-proc:none", "-nowarn", "-Xlint:-options", "-Xmaxerrs", "5"),
    *("-d", "classes"),
)
_JVM_OVERHEAD = 72 * MB  # what a JVM needs besides its heap


class Java(Runtime):
    name = "java"
    suffixes = (".java", ".class")

    def players_in(self, files: Files, game: Game) -> dict[str, str]:
        base = _BASES.get(game.player_class, "").rpartition(".")[2]
        return {each.name: each.file for each in Project(files).players(base)} if base else {}

    def prepare(self, entry: Entry, submission: Submission, workshop: Workshop) -> Program:
        base = _BASES.get(workshop.game.player_class)
        if base is None:
            raise Unreadable(f"{workshop.game.name} has no Java base class; use a `command:`")
        project = Project(submission.files)
        players = project.players(base.rpartition(".")[2])
        if not players:
            raise Unreadable(f"no class extends {base}; define one that does and is not abstract")
        try:
            player = players[choose(list(players), entry.player, entry.ids)]
        except LoadError as error:
            raise Unreadable(str(error)) from None
        for each in project.replaced:
            submission.note(f"used cutcard's own class in place of {each.file}")

        files = submission.files
        jars = sorted(name for name in files if name.endswith(".jar"))
        libraries = {"host.jar": _host(workshop)} | {
            f"{n}.jar": files[j] for n, j in enumerate(jars)
        }
        classes = _classes(project, player, submission, libraries, workshop)

        kept = {name: files[name] for name in files if not name.endswith((*self.suffixes, ".jar"))}
        kept |= {f"{BASE_FOLDER}/{name}": data for name, data in (libraries | classes).items()}
        path = [f"{BASE_FOLDER}/{name}" for name in ("host.jar", "classes", *list(libraries)[1:])]
        command = (
            "java",
            *_jvm_flags(workshop.limits),
            "-cp",
            os.pathsep.join(path),
            "cutcard.host.Host",
        )
        digest = workshop.snapshots.add(kept)
        return Program(
            digest, (*command, player.full_name), places=project.places(player, _METHODS)
        )


def _jvm_flags(limits: Limits) -> tuple[str, ...]:
    if limits.memory < _JVM_OVERHEAD + 24 * MB:
        raise ConfigError("Java players need `limits: {memory: 96MB}` at least")
    heap = (limits.memory - _JVM_OVERHEAD) // MB
    # The JVM's own warnings go to stdout by default, where they would break the protocol.
    quiet = ("-Xlog:disable", "-Xlog:all=error:stderr", "-XX:+DisplayVMOutputToStderr")
    return (*_LEAN, *quiet, "-Xms16m", f"-Xmx{heap}m", "-Dfile.encoding=UTF-8")


def _host(workshop: Workshop) -> bytes:
    """Our own classes, as a jar. They are compiled here, so that no binary need be shipped."""
    if not (shutil.which("javac") and shutil.which("java")):
        raise ConfigError(
            "there are Java players, but `javac` and `java` are not both on PATH. "
            "Install a JDK, version 11 or later (on Debian or Ubuntu: default-jdk-headless)"
        )
    sources = read_tree(SOURCES)
    try:
        built = workshop.build(sources, (*_JAVAC, "--release", "8", *sorted(sources)))
    except Unreadable as error:
        raise RunnerError(
            f"the JDK does not work here, through no student's fault: {error}"
        ) from None
    jar = io.BytesIO()
    with zipfile.ZipFile(jar, "w") as archive:
        for name in sorted(name for name in built if name.endswith(".class")):
            # A ZipInfo has a fixed date, so the jar's hash is the same on every run.
            archive.writestr(zipfile.ZipInfo(name.removeprefix("classes/")), built[name])
    return jar.getvalue()


def _classes(
    project: Project, player: Type, submission: Submission, libraries: Files, workshop: Workshop
) -> Files:
    """The class files of the player and what it needs. The student's other files may be broken."""
    classes: Files = {}
    sources: Files = {}
    named: list[str] = []  # javac finds the other sources by itself, and only if it needs them
    for each in project.needed_by(player):
        if not project.is_source(each):
            classes[f"classes/{each.path}.class"] = submission.files[each.file]
            continue
        path = project.source_path(each)
        sources[f"src/{path}"] = project.source(each, submission)
        if posixpath.basename(path) != posixpath.basename(each.file):
            submission.note(f"renamed {each.file} to {posixpath.basename(path)}")
        if each is player or path != f"{each.path}.java" or not project.is_source(player):
            named.append(f"src/{path}")
    if not named:
        return classes

    inputs = sources | classes | libraries
    class_path = os.pathsep.join(["host.jar", "classes", *list(libraries)[1:]])
    command = (*_JAVAC, "-cp", class_path, "-sourcepath", "src", *dict.fromkeys(named))
    try:
        built = workshop.build(inputs, command)
    except BuildFailed as error:
        try:
            built = workshop.build(inputs, (*command, "--release", "8"))
        except BuildFailed:
            raise Unreadable(re.sub(r"(?m)^src/", "", str(error))) from None
        submission.note("compiled it as Java 8, since it does not compile as today's Java")
    return {name: data for name, data in built.items() if name.startswith("classes/")}
