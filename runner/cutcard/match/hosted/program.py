"""How a teacher says that students hand in a whole program."""

import shlex
from collections.abc import Sequence


class Program:
    """One way to hand in a program that speaks the course's own protocol."""

    def __init__(
        self, file: str, command: str | Sequence[str], build: str | Sequence[str] | None = None
    ) -> None:
        self.file, self.command, self.build = file, _words(command), _words(build or ())


def _words(command: str | Sequence[str]) -> tuple[str, ...]:
    return tuple(shlex.split(command) if isinstance(command, str) else map(str, command))
