"""Fill in a command's words, and find the program that it names. No shell runs it."""

import itertools
import os
import re
import shutil
import sys
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

from cutcard.core.paths import matches
from cutcard.core.text import RunnerError
from cutcard.sandbox import readable
from cutcard.sandbox.process import Caps, Launch

Words = tuple[str, ...]

CLASS_PATH = ("-cp", "-classpath", "--class-path")  # Java expands a * after these by itself
_PATTERN = re.compile(r"(?!-)[\w./+-]*\*[\w./*+-]*")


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


def steps_of(build: Sequence[str]) -> list[Words]:
    """The commands that `&&` joins."""
    runs = itertools.groupby(build, lambda word: word == "&&")
    return [tuple(words) for is_joint, words in runs if not is_joint]


def expanded(command: Sequence[str], files: Collection[str]) -> Words:
    """With each pattern's files, if any. Their ./ keeps them from being options or commands."""
    visible = sorted(name for name in files if "/." not in f"/{name}")
    words: list[str] = []
    for before, word in itertools.pairwise(["", *command]):
        if _PATTERN.fullmatch(word) and before not in CLASS_PATH:
            found = [f"./{x}" for x in visible if matches(x, word.removeprefix("./"))]
            words += found if found or before else [f"./{word}"]
        else:
            words.append(word)
    return tuple(words)


def filled(command: Sequence[str], file: str, name: str) -> Words:
    """Unless only a whole word is {file}, the file must have a `plain` name."""
    words = []
    for before, word in itertools.pairwise(["&&", *command]):
        is_path = word == "{file}" or (before == "&&" and word.startswith(("{file}", "{name}")))
        words.append("./" * is_path + word.replace("{name}", name).replace("{file}", file))
    return tuple(words)


def plain(path: str) -> str:
    """Without whatever a shell, `make` or an option's parser would read a meaning into."""
    return re.sub(r"[^\w./+-]|^[+-]|(?<=/)[+-]", "_", path)
