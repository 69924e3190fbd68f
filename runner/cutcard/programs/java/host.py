"""Our own Java classes, as a jar. They are compiled here, so that no binary need be shipped."""

from __future__ import annotations

import shutil
from pathlib import Path

from cutcard.core.errors import ConfigError, RunnerError
from cutcard.programs.builder import Builder
from cutcard.programs.intake.archives import zip_of
from cutcard.programs.intake.files import Files, Unreadable
from cutcard.programs.snapshots import read_tree

from .javac import JAVAC, compile_ours

SOURCES = Path(__file__).with_name("src")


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
        raise RunnerError(
            f"the JDK does not work here, through no student's fault: {error}"
        ) from None
    return {name.removeprefix("classes/"): built[name] for name in built if name.endswith(".class")}
