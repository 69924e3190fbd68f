"""Our own Java classes, as a jar. They are compiled here, so that no binary need be shipped."""

from __future__ import annotations

import shutil
from pathlib import Path

from cutcard.core.errors import ConfigError, RunnerError
from cutcard.intake.archives import zip_of
from cutcard.intake.files import Files, Unreadable

from ..snapshots import read_tree
from ..workshop import Workshop
from .javac import JAVAC, compile_ours

SOURCES = Path(__file__).with_name("src")


def host_jar(workshop: Workshop) -> bytes:
    return zip_of(compiled(read_tree(SOURCES), workshop))


def library_jar(workshop: Workshop) -> bytes:
    """For a student's own compiler and editor, with the sources beside the classes."""
    sources = read_tree(SOURCES)
    return zip_of(compiled(sources, workshop) | sources)


def compiled(sources: Files, workshop: Workshop) -> Files:
    if not (shutil.which("javac") and shutil.which("java")):
        raise ConfigError(
            "there are Java players, but `javac` and `java` are not both on PATH. "
            "Install a JDK, version 11 or later (on Debian or Ubuntu: default-jdk-headless)"
        )
    try:
        built = workshop.build(sources, (*JAVAC, "--release", "8", *sorted(sources)), compile_ours)
    except Unreadable as error:
        raise RunnerError(
            f"the JDK does not work here, through no student's fault: {error}"
        ) from None
    return {name.removeprefix("classes/"): built[name] for name in built if name.endswith(".class")}
