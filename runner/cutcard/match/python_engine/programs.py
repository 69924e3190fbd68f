"""Run a course's engine that is a program."""

import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from cutcard.core.seeds import derive
from cutcard.match import jvm
from cutcard.match.commands import find_program, is_own_file
from cutcard.match.hosted.wires import OWN_FILES

from .channel import Channel
from .java import JavaEngine


def seed_programs(channel: Channel, round: int) -> None:
    """Those that this process starts, by whatever means. `sdk/native/chance.c` does the rest."""
    if preloading := channel.start.get("preloading"):
        key = Path(os.environ["HOME"], ".chance")
        key.write_bytes(bytes.fromhex(derive(channel.start["deal"], "programs", round)))
        os.environ.pop("CUTCARD_CLOCK", None)  # they keep to the wall clock, unless given another
        os.environ.update(preloading, CUTCARD_CHANCE=str(key))


def run_engine(
    channel: Channel, command: Sequence[str], stdin: str, read: str | None, seed: str
) -> str:
    """Its stdin and stdout are files, since whatever it leaves running would hold a pipe open."""
    (name, *arguments), folder = command, channel.handout.folder
    path = folder / name if is_own_file(name, folder) else find_program(name)[0]
    given, printed = (Path(os.environ["HOME"], each) for each in OWN_FILES)
    given.write_bytes(stdin.encode())
    result = folder / read if read else printed
    result.unlink(missing_ok=True)  # or the last round's would pass for this one's
    with given.open("rb") as source, printed.open("wb") as sink:
        status = _call(channel, [str(path), *arguments], source, sink, seed)
    print(output := printed.read_text("utf-8", "replace"), end="", file=sys.stderr)
    if "stub" in channel.start:
        channel.exchange("ran", status)
    if status:
        raise subprocess.CalledProcessError(status, name, output)
    if not result.is_file():
        channel.fail(f"`{name}` ended, but it wrote no {read}")
    return result.read_text("utf-8", "replace")


def _call(
    channel: Channel, command: list[str], source: IO[bytes], sink: IO[bytes], seed: str
) -> int:
    """Any JVM that it starts is seeded, and can call the seats if they are Java classes."""
    folder, variables, java = channel.handout.folder, dict(os.environ), None
    options = [f"-Xbootclasspath/a:{folder / jvm.JAR}", *jvm.QUICK, *jvm.LOADER, jvm.SEED + seed]
    if channel.calls_java:
        java = JavaEngine(channel, Path(source.name), sink)
        options += java.options
    if (folder / jvm.JAR).exists() and Path(command[0]).stem == "java":
        command[1:1] = options  # since a JVM prints what it finds in the variable
    elif (folder / jvm.JAR).exists():
        variables["JAVA_TOOL_OPTIONS"] = shlex.join(options)
    if java:
        return java.run(command, folder, variables)
    return subprocess.call(command, stdin=source, stdout=sink, cwd=folder, env=variables)
