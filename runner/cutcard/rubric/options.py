"""One criterion's keys, as its test reads them."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Protocol

from pydantic import Field

from cutcard.intake.entry import Entry
from cutcard.settings.document import Node
from cutcard.settings.section import Section, Text, path_from, read_number

REFERENCE = "reference:"  # starts the id of a player that a criterion names
Points = Annotated[float, Field(ge=0, le=10**6)]


class PlayerFinder(Protocol):
    folder: Path

    def read(self, node: Node, key: str) -> list[Entry]: ...


class Options:
    """What is wrong is reported with its line."""

    def __init__(self, section: Section, reader: PlayerFinder) -> None:
        self._section = section
        self._reader = reader
        self.players: dict[str, Entry] = {}
        self.take = section.take
        self.complain = section.complain
        self.points: float = self.require("points", Points) or 0.0

    def require(self, key: str, kind: Any) -> Any:
        if not self._section.has(key):
            self.complain(key, "is missing")
        return self.take(key, kind)

    def path(self, key: str) -> Path:
        return path_from(self.require(key, Text) or "", self._reader.folder)

    def player(self, key: str) -> str | None:
        """The id of a player that will play the same deals, unranked."""
        node = self._section.node(key)
        found = self._reader.read(node, f"grading.criteria.{key}") if node else []
        if node is None or len(found) > 1:
            self.complain(key, "must name one player, such as builtin:drone")
        if len(found) != 1:
            return None
        entry = found[0]
        kind = "builtin:" if entry.builtin else ""
        self.players[key] = replace(entry, id=f"{REFERENCE}{kind}{entry.id}", ranked=False)
        return self.players[key].id

    def number_or_player(self, key: str) -> float | str | None:
        node = self._section.node(key)
        if node and isinstance(node.value, str) and read_number(node.value) is not None:
            return float(self.take(key, float, 0.0))
        return self.player(key)
