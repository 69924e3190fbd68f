"""The values of a league file as text, each with its place, and the problems found in them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from cutcard.core.text import ConfigError, Notes, one_line
from cutcard.plugins import plain_name

_MOST_PROBLEMS_SHOWN = 50


@dataclass
class Problems:
    """All that is wrong with one file, to be reported together."""

    file: str
    found: list[tuple[int, str]] = field(default_factory=list)
    notes: Notes = field(default_factory=Notes)  # which do not stop it being used

    def add(self, line: int | None, key: str, message: str) -> None:
        place = f"{self.file}:{line}" if line else self.file
        parts = [one_line(place, 1000), one_line(key, 80), one_line(message, 1000)]
        self.found.append((line or 0, ": ".join(filter(None, parts))))

    def error(self) -> ConfigError:
        lines = [text for _, text in sorted(dict.fromkeys(self.found), key=lambda each: each[0])]
        if len(lines) > _MOST_PROBLEMS_SHOWN:
            lines[_MOST_PROBLEMS_SHOWN:] = [f"and {len(lines) - _MOST_PROBLEMS_SHOWN} more"]
        return ConfigError("\n".join(lines))

    def fatal(self, line: int | None, message: str) -> ConfigError:
        self.add(line, "", message)
        return self.error()


@dataclass(frozen=True)
class Node:
    problems: Problems = field(repr=False)
    value: "str | list[Node] | dict[str, Node] | None" = None  # None if it is left out or empty
    name: str = ""  # the keys that lead to it, such as limits.move
    line: int | None = None  # of its key, if it has one

    def __getitem__(self, key: str) -> "Node":
        """A key's node, however it is spelled. One that is left out has the line of its mapping."""
        return self.mapping.get(key) or self._by_plain_name.get(plain_name(key)) or self.child(key)

    @cached_property
    def _by_plain_name(self) -> dict[str, "Node"]:
        return {plain_name(key): node for key, node in reversed(self.mapping.items())}

    def child(self, key: str) -> "Node":
        return Node(self.problems, None, f"{self.name}.{key}" if self.name else key, self.line)

    def complain(self, message: str) -> None:
        self.problems.add(self.line, self.name, message)

    @property
    def is_given(self) -> bool:
        return self.value is not None

    @property
    def is_null(self) -> bool:
        return self.value in (None, "~", "null")

    @property
    def mapping(self) -> dict[str, "Node"]:
        return self.value if isinstance(self.value, dict) else {}

    @property
    def items(self) -> list["Node"]:
        """Its list. One item needs no brackets."""
        if isinstance(self.value, list):
            return [each for each in self.value if each.is_given]
        return [] if self.is_null else [self]

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: each.plain() for key, each in self.value.items()}
        if isinstance(self.value, list):
            return [each.plain() for each in self.items]
        return self.value or ""

    def overlaid(self, given: Any) -> "Node":
        """With settings that come from a command line in place of its own. None changes nothing."""
        if given is None or given == {}:
            return self
        if isinstance(given, dict):
            changed = {plain_name(key) for key in given}
            kept = {key: x for key, x in self.mapping.items() if plain_name(key) not in changed}
            return replace(self, value=kept | {k: self[k].overlaid(v) for k, v in given.items()})
        empty = replace(self, value=None, line=None)
        if isinstance(given, list | tuple):
            return replace(empty, value=[empty.overlaid(each) for each in given])
        return replace(empty, value=str(given))
