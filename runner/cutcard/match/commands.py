"""Find the program that a command names, on the machine where it is to run."""

import os
import shutil
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from cutcard.core.errors import RunnerError
from cutcard.sandbox import readable
from cutcard.sandbox.process import Caps, Launch


class MissingProgram(RunnerError):
    def __init__(self, name: str) -> None:
        super().__init__(f"`{name}` is not installed, or is not on PATH")


@cache
def find_program(name: str) -> tuple[str, tuple[str, ...]]:
    """An installed program's path, and what it needs to read beyond the system's folders."""
    if name in ("python", "python3"):
        return sys.executable, ()
    path = shutil.which(name)
    if not path:
        raise MissingProgram(name)
    # A link may lie where the sandbox cannot read, so its target is what must be readable.
    return os.path.abspath(path), readable.for_program(path)


def is_own_file(name: str, files: Path) -> bool:
    """Whether a command's first word means a file of the submission, not an installed program."""
    if os.path.isabs(name):
        return False
    return "/" in name or (not shutil.which(name) and (files / name).is_file())


def launch_of(command: Sequence[str], files: Path, caps: Caps, may_fork: bool = False) -> Launch:
    name, *arguments = command
    path, tools = (name, ()) if is_own_file(name, files) else find_program(name)
    return Launch(files, (path, *arguments), caps, may_fork=may_fork, tools=tools)
