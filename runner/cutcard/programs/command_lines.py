"""The little of a shell that a command may use. No student's file name is more than a path."""

import itertools
import re
from collections.abc import Collection, Sequence

from cutcard.core.paths import matches

Words = tuple[str, ...]

CLASS_PATH = ("-cp", "-classpath", "--class-path")  # Java expands a * after these by itself
_PATTERN = re.compile(r"(?!-)[\w./+-]*\*[\w./*+-]*")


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
