"""Things that a league file picks by name, and that declare the keys which they read."""

import copy
import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from cutcard.core.errors import ConfigError
from cutcard.plugins import pick

from .keys import read_dataclass
from .nodes import Node


@dataclass(frozen=True)
class NoKeys:
    pass


class Part:
    name: str
    Keys: type[Any] = NoKeys  # a dataclass with defaults, whose annotations check the league file
    keys: Any = None  # an instance of it, once a league has chosen this part

    def with_keys(self, values: Mapping[str, Any]) -> Self:
        chosen = copy.copy(self)
        chosen.keys = self.Keys(**values)
        return chosen

    @property
    def written_keys(self) -> dict[str, Any]:
        return dataclasses.asdict(self.keys)

    def __eq__(self, other: object) -> bool:
        """By its keys' values, since a plugin that is loaded twice has two classes of keys."""
        own = repr((self.name, self.keys))
        return isinstance(other, Part) and own == repr((other.name, other.keys))

    def __hash__(self) -> int:
        return hash(self.name)


P = TypeVar("P", bound=Part)


def choose(node: Node, key: str, name: str | None, among: Mapping[str, Any]) -> Any:
    """The thing of that name, which the mapping's `key` gave. None if there is no such thing."""
    try:
        return pick(name, among, key) if name else None
    except ConfigError as error:
        node[key].complain(str(error))
        return None


def choose_part(node: Node, key: str, name: str | None, among: Mapping[str, P]) -> P | None:
    """The same, with the keys that it declares."""
    part: P | None = choose(node, key, name, among)
    return part and part.with_keys(read_dataclass(node, part.Keys))


def owners_of_keys(key: str, among: Mapping[str, Part]) -> dict[str, str]:
    """For each key that some part declares, the choices that give it an effect."""
    owners: dict[str, list[str]] = {}
    for part in among.values():
        for field in dataclasses.fields(part.Keys):
            owners.setdefault(field.name, []).append(f"`{key}: {part.name}`")
    return {name: " or ".join(choices) for name, choices in owners.items()}
