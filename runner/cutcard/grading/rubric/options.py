"""One criterion's keys, as its test reads them."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from cutcard.core import Game
from cutcard.core.text import suggest
from cutcard.league.settings.document import Node
from cutcard.league.settings.entries import opponent_id
from cutcard.league.settings.league_file import CriterionKeys
from cutcard.league.settings.section import Section
from cutcard.league.settings.values import Share, Text, path_from, read_number, read_share
from cutcard.plugins import plain_name
from cutcard.programs.entry import Entry

from .measure import Counted

REFERENCE = "reference:"  # starts the id of a player that a criterion names


class PlayerFinder(Protocol):
    folder: Path

    def read(self, node: Node, key: str) -> list[Entry]: ...


class Options:
    """Reads one criterion's keys, and reports each error with its line."""

    def __init__(self, section: Section, reader: PlayerFinder, game: Game | None) -> None:
        self._section = section
        self._game = game
        self._reader = reader
        self.players: dict[str, Entry] = {}
        self.take = section.take
        self.has = section.has
        self.complain = section.complain
        self.read = section.read
        self.common = section.read(CriterionKeys)
        self.points = self.common.points or 0.0

    def complain_at(self, node: Node, key: str, message: str) -> None:
        self._section.problems.add(node.line, f"grading.criteria.{key}", message)

    def warn(self, message: str) -> None:
        self._section.problems.warnings.append(f"{self.common.name or self.common.test}: {message}")

    def mapping(self, key: str, example: str) -> dict[str, Node]:
        """The key's mapping, which must not be empty."""
        if not (found := self._section.by_id(key, example)):
            self.complain(key, f"must be like {example}")
        return found

    def role(self) -> Counted:
        """The matches in the role, or in the seat, that the key `role` gives."""
        text, game = self.take("role", Text), self._game
        if text is None or game is None:
            return Counted()
        numbers = [str(seat) for seat in range(1, game.max_seats + 1)]
        if text in numbers:
            return Counted((int(text),), f"in seat {text}")
        seats = [n for n, role in enumerate(game.roles, 1) if plain_name(role) == plain_name(text)]
        if seats:
            return Counted(tuple(seats), f"as {game.roles[seats[0] - 1]}")
        advice = f"give a seat's number, from 1 to {game.max_seats}"
        if game.roles:
            advice = suggest(text, set(game.roles))
        self.complain("role", f"{game.name} has no role {text}; {advice}")
        return Counted()

    def require(self, key: str, kind: Any) -> Any:
        if not self._section.has(key):
            self.complain(key, "is missing")
        return self.take(key, kind)

    def path(self, key: str) -> Path:
        return path_from(self.require(key, Text) or "", self._reader.folder)

    def player(self, key: str) -> str | None:
        """The id of a player that will play the same deals, unranked."""
        entry = self._entry(key)
        kind = "builtin:" if entry and entry.builtin else ""
        return self._note(key, entry, f"{REFERENCE}{kind}{entry.id}") if entry else None

    def opponent(self, key: str) -> str | None:
        """The id of one of the league's `opponents`."""
        entry = self._entry(key)
        return self._note(key, entry, opponent_id(entry)) if entry else None

    def share(self, key: str, default: str) -> float:
        """A percentage, as a number from 0 to 1."""
        return float(self.take(key, Share, read_share(default) or 0))

    def _note(self, key: str, entry: Entry, id_: str) -> str:
        self.players[key] = replace(entry, id=id_, ranked=False)
        return id_

    def _entry(self, key: str) -> Entry | None:
        node = self._section.node(key)
        found = self._reader.read(node, f"grading.criteria.{key}") if node else []
        if node is None or len(found) > 1:
            self.complain(key, "must name one player, such as builtin:drone")
        return found[0] if len(found) == 1 else None

    def number_or_player(self, key: str) -> float | str | None:
        node = self._section.node(key)
        if node and isinstance(node.value, str) and read_number(node.value) is not None:
            return float(self.take(key, float, 0.0))
        return self.player(key)
