"""Run the Java compiler, and spare it what it has done before."""

import io
import os
import shutil
import zipfile
from collections.abc import Sequence
from pathlib import Path

from cutcard.cache import users_cache
from cutcard.core.errors import ConfigError, RunnerError
from cutcard.programs.builder import Builder
from cutcard.programs.intake.archives import zip_of
from cutcard.programs.intake.files import Files, Unreadable
from cutcard.programs.snapshots import digest_of, read_tree

# One collector thread, no statistics file in /tmp, and only the quick compiler.
LEAN = ("-XX:+UseSerialGC", "-XX:-UsePerfData", "-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir=.")
LEAN_COMPILER = ("javac", *(f"-J{flag}" for flag in (*LEAN, "-Xmx512m", "-Dfile.encoding=UTF-8")))
JAVAC = (
    *LEAN_COMPILER,
    *("-encoding", "UTF-8", "-proc:none", "-nowarn", "-Xlint:-options", "-Xmaxerrs", "5"),
    *("-d", "classes"),
)

SOURCES = Path(__file__).with_name("src")


def compile_ours(builder: Builder, files: Files, command: Sequence[str]) -> Files:
    """For cutcard's own sources, which are compiled once for each JDK."""
    if not (jdk := _jdk()):
        return builder.run(files, command)
    stamp = [digest_of(files), command]
    built = users_cache().memo(["host", jdk], lambda: zip_of(builder.run(files, command)), stamp)
    with zipfile.ZipFile(io.BytesIO(built)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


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
    facts = modules.stat()
    return f"{modules} {facts.st_size} {facts.st_mtime_ns}"


def host_jar(builder: Builder) -> bytes:
    return zip_of(compiled(read_tree(SOURCES), builder))


def library_jar(builder: Builder) -> bytes:
    """For a student's own compiler and editor, with the sources beside the classes."""
    sources = read_tree(SOURCES)
    return zip_of(compiled(sources, builder) | sources)


def compiled(sources: Files, builder: Builder) -> Files:
    if not (shutil.which("javac") and shutil.which("java")):
        raise ConfigError(
            "there are Java players, but `javac` and `java` are not both on PATH. "
            "Install a JDK, version 11 or later (on Debian or Ubuntu: default-jdk-headless)"
        )
    try:
        built = builder.build(sources, (*JAVAC, "--release", "8", *sorted(sources)), compile_ours)
    except Unreadable as error:
        problem = f"the JDK does not work here, through no student's fault: {error}"
        raise RunnerError(problem) from None
    return {name.removeprefix("classes/"): built[name] for name in built if name.endswith(".class")}
