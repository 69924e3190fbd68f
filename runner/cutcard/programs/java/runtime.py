"""Compile a Java player, sparing the compiler what it has done before, and give its command."""

import os
import posixpath
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from cutcard.cache import users_cache
from cutcard.core import Game
from cutcard.core.faults import Reason
from cutcard.core.game import base_classes
from cutcard.core.text import ConfigError, RunnerError, worded
from cutcard.match.blame import CHOOSE_ONE
from cutcard.match.spec import MB, Limits, Program
from cutcard.programs.builder import Builder, BuildFailed, Runtime, note_choice
from cutcard.programs.entry import Entry
from cutcard.programs.game_files import with_handout
from cutcard.programs.intake.archives import list_archive, zip_of
from cutcard.programs.intake.files import MOST_BYTES, Files, Submission, Unreadable
from cutcard.programs.snapshots import digest_of, read_tree
from cutcard.sdk import BlackjackPlayer, HighLowPlayer
from cutcard.sdk._host import BASE_FOLDER
from cutcard.sdk._loader import LoadError, choose

from .project import ANY_GAME, Project, Type

# One collector thread, no statistics file in /tmp, and only the quick compiler.
LEAN = ("-XX:+UseSerialGC", "-XX:-UsePerfData", "-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir=.")
LEAN_COMPILER = ("javac", *(f"-J{flag}" for flag in (*LEAN, "-Xmx512m", "-Dfile.encoding=UTF-8")))
_QUIET = ("-nowarn", "-Xlint:-options", "-Xmaxerrs", "5")
JAVAC = (*LEAN_COMPILER, "-encoding", "UTF-8", "-proc:none", *_QUIET, "-d", "classes")

SOURCES = Path(__file__).with_name("src")
_BASES = {BlackjackPlayer: "foop.Player", HighLowPlayer: "cutcard.HighLowPlayer"}
_QUESTIONS = ("make_bet", "buy_insurance", "do_surrender", "do_split", "do_double", "hit_me")
_METHODS = {name: name for name in _QUESTIONS} | {"make_move": "makeMove", "make_bid": "makeBid"}
_HIGHLOW = (SOURCES / "cutcard" / "HighLowPlayer.java").read_text(encoding="utf-8")
_HIGHLOWS_METHODS = re.findall(r"public \w+ (\w+)\(", _HIGHLOW)

_JVM_OVERHEAD = 72 * MB  # what a JVM needs besides its heap
_QUICK_START = re.findall(r"(?m)^-\S+", SOURCES.with_name("quick_start.txt").read_text("utf-8"))


def compile_ours(builder: Builder, files: Files, command: Sequence[str]) -> Files:
    """For cutcard's own sources, which are compiled once for each JDK."""
    if not (jdk := _jdk()):
        return builder.run(files, command)
    stamp = [digest_of(files), command]
    built = users_cache().memo(["host", jdk], lambda: zip_of(builder.run(files, command)), stamp)
    return {each.name: each.read(MOST_BYTES) for each in list_archive("host.jar", built, None)}


def compile_theirs(builder: Builder, files: Files, command: Sequence[str]) -> Files:
    """Each submission has a compiler to itself, which starts from an archive of its own classes."""
    archive = builder.once(_class_data)
    if archive is None:
        return builder.run(files, command)
    # A JVM does without an archive that it cannot use. Its warning must not join the errors.
    flags = (f"-J-XX:SharedArchiveFile={archive}", "-J-Xshare:auto", "-J-Xlog:disable")
    return builder.run(files, (command[0], *flags, *command[1:]), also_reads=[str(archive)])


def _class_data(builder: Builder) -> Path | None:
    # Before Java 13 the flag is unknown, and no archive is made.
    flags = ("-J-XX:+IgnoreUnrecognizedVMOptions", "-J-XX:ArchiveClassesAtExit=javac.jsa")
    command = (*JAVAC, *flags, "-cp", "empty.jar", "Sample.java")
    files = {"Sample.java": SOURCES.with_name("Sample.java").read_bytes(), "empty.jar": zip_of({})}
    if not (jdk := _jdk()):
        return None
    cache, key, stamp = users_cache(), ["javac", jdk], [digest_of(files), command]
    try:
        data = cache.memo(key, lambda: builder.run(files, command).get("javac.jsa", b""), stamp)
    except Unreadable:
        return None
    path = cache.path(key, data, stamp)
    # The JVM would take a path with a separator in it for two.
    return path if data and path and path.is_file() and os.pathsep not in str(path) else None


def _jdk() -> str | None:
    """What tells this JDK from any other. None if `javac` is only a script that chooses one."""
    modules = Path(shutil.which("javac") or os.devnull).resolve().parent.parent / "lib" / "modules"
    if not modules.is_file():
        return None
    return f"{modules} {modules.stat().st_size} {modules.stat().st_mtime_ns}"


def library_jar(builder: Builder) -> bytes:
    """For a student's own compiler and editor, with the sources beside the classes."""
    return host_jar(builder, with_sources=True)


def host_jar(builder: Builder, with_sources: bool = False) -> bytes:
    if not (shutil.which("javac") and shutil.which("java")):
        raise ConfigError(worded("no_jdk"))
    sources = read_tree(SOURCES)
    try:
        built = builder.build(sources, (*JAVAC, "--release", "8", *sorted(sources)), compile_ours)
    except Unreadable as error:
        raise RunnerError(worded("broken_jdk", error=error)) from None
    classes = {n.removeprefix("classes/"): x for n, x in built.items() if n.endswith(".class")}
    return zip_of(classes | sources if with_sources else classes)


class Java(Runtime):
    name = "java"
    suffixes = (".java", ".class")

    def players_in(self, files: Files, game: Game) -> dict[str, str]:
        return {each.name: each.file for each in Project(files).players(_base(game))}

    def prepare(self, entry: Entry, submission: Submission, builder: Builder) -> Program:
        base, project = _base(builder.game), Project(submission.files)
        players = project.players(base)
        if not players:
            problem = f"no class extends {base}; define one that does and is not abstract"
            raise Unreadable(problem, Reason.NO_PLAYER)
        try:
            chosen = choose(list(players), entry.player, entry.ids)
        except LoadError as error:
            reason = Reason.SEVERAL_PLAYERS if error.several else Reason.NO_PLAYER
            raise Unreadable(str(error), reason, CHOOSE_ONE if error.several else "") from None
        leaves = players.keys() - {c for c in players for d in players if c.name in d.ancestors}
        if len(leaves) > 1 and not entry.player:
            note_choice(chosen, list(players), entry, submission)
        for each in project.replaced:
            submission.tidied("our_class", file=each.file)
        player, files = players[chosen], submission.files
        jars = sorted(name for name in files if name.endswith(".jar"))
        libraries = {"host.jar": builder.once(host_jar)}
        libraries |= {f"{number}.jar": files[jar] for number, jar in enumerate(jars)}
        classes = _classes(project, player, submission, libraries, builder)

        kept = {name: files[name] for name in files if not name.endswith((*self.suffixes, ".jar"))}
        classes = {f"classes/{n}": x for n, x in project.resources(player, kept).items()} | classes
        kept = with_handout(kept, builder.game)
        kept |= {f"{BASE_FOLDER}/{name}": data for name, data in (libraries | classes).items()}
        path = [f"{BASE_FOLDER}/{name}" for name in ("host.jar", "classes", *list(libraries)[1:])]
        # Its class files name each method that it calls. A jar's are compressed, and might.
        looks = any(b"timeLeft" in x or b"propose" in x for x in classes.values()) or bool(jars)
        clock = ["-Dcutcard.clock=true"] if looks else []
        flags = (*_QUICK_START, *clock, *jvm_flags(builder.limits), "-cp", os.pathsep.join(path))
        command = ("java", *flags, "cutcard.host.Host", player.full_name)
        hints = project.hints(player, _HIGHLOWS_METHODS) if base == _BASES[HighLowPlayer] else ()
        digest, places = builder.snapshots.add(kept), project.places(player, _METHODS)
        return Program(digest, command, hints=hints, choice=player.full_name, places=places)


def _base(game: Game) -> str:
    return _BASES.get(base_classes(game)[0], ANY_GAME)


def jvm_flags(limits: Limits) -> tuple[str, ...]:
    if limits.memory < _JVM_OVERHEAD + 24 * MB:
        raise ConfigError("Java players need `limits: {memory: 96MB}` at least")
    heap = (limits.memory - _JVM_OVERHEAD) // MB
    # The JVM's own warnings go to stdout by default, where they would break the protocol.
    quiet = ("-Xlog:disable", "-Xlog:all=error:stderr", "-XX:+DisplayVMOutputToStderr")
    return (*LEAN, *quiet, "-Xms16m", f"-Xmx{heap}m", "-Dfile.encoding=UTF-8")


def _classes(
    project: Project, player: Type, submission: Submission, libraries: Files, builder: Builder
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
        to = posixpath.basename(path)
        if to != posixpath.basename(each.file):
            submission.repaired("renamed", file=each.file, to=to)
        if each is player or path != f"{each.path}.java" or not project.is_source(player):
            named.append(f"src/{path}")
    if not named:
        return classes

    class_path = os.pathsep.join(["host.jar", "classes", *list(libraries)[1:]])
    command = (*JAVAC, "-cp", class_path, "-sourcepath", "src", *dict.fromkeys(named))
    if builder.debugging:
        command += ("-g",)  # with the names of local variables
    errors = []
    for flags in [(), ("--release", "8")]:
        try:
            built = builder.build(sources | classes | libraries, (*command, *flags), compile_theirs)
        except BuildFailed as error:
            errors.append(str(error))
            continue
        if flags:
            submission.repaired("java_8")
        return {name: data for name, data in built.items() if name.startswith("classes/")}
    raise BuildFailed(re.sub(r"(?m)^src/", "", errors[0]), Reason.NOT_BUILT)
