"""Things that a league file picks by name, and that declare the keys which they read."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from cutcard.core.errors import ConfigError
from cutcard.plugins import pick

from .section import Section, Text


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
        return isinstance(other, Part) and (self.name, self.keys) == (other.name, other.keys)

    def __hash__(self) -> int:
        return hash(self.name)


P = TypeVar("P", bound=Part)


def choose(section: Section, key: str, among: Mapping[str, Any], default: str | None = None) -> Any:
    """What the key names. None if that is unknown, or if it is left out and has no default."""
    name = section.take(key, Text, default)
    try:
        return None if name is None else pick(name, among, key)
    except ConfigError as error:
        section.complain(key, str(error))
        return None


def choose_part(
    section: Section, key: str, among: Mapping[str, P], default: str | None = None
) -> P | None:
    """The same, with the keys that it declares."""
    part: P | None = choose(section, key, among, default)
    return part and part.with_keys(section.take_fields(part.Keys))


def owners_of_keys(key: str, among: Mapping[str, Part]) -> dict[str, str]:
    """For each key that some part declares, the choices that give it an effect."""
    owners: dict[str, list[str]] = {}
    for part in among.values():
        for field in dataclasses.fields(part.Keys):
            owners.setdefault(field.name, []).append(f"`{key}: {part.name}`")
    return {name: " or ".join(choices) for name, choices in owners.items()}
