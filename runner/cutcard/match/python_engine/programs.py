"""Run a course's engine that is a program."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from cutcard.match.blame import describe_status
from cutcard.match.commands import find_program, is_own_file
from cutcard.match.hosted.wires import OWN_FILES

from .channel import Channel


def run_engine(channel: Channel, command: Sequence[str], stdin: str, read: str | None) -> str:
    """Its stdin and stdout are files, since whatever it leaves running would hold a pipe open."""
    (name, *arguments), folder = command, channel.handout.folder
    path = folder / name if is_own_file(name, folder) else find_program(name)[0]
    given, printed = (Path(os.environ["HOME"], each) for each in OWN_FILES)
    given.write_bytes(stdin.encode())
    result = folder / read if read else printed
    result.unlink(missing_ok=True)  # or the last round's would pass for this one's
    with given.open("rb") as source, printed.open("wb") as sink:
        status = subprocess.call([path, *arguments], stdin=source, stdout=sink, cwd=folder)
    print(printed.read_text("utf-8", "replace"), end="", file=sys.stderr)
    if "stub" in channel.start:
        channel.exchange("ran", status)
    if status:
        channel.fail(f"`{name}` {describe_status(status)}")
    if not result.is_file():
        channel.fail(f"`{name}` ended, but it wrote no {read}")
    return result.read_text("utf-8", "replace")
