"""The `grading` part of a league file."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Protocol

from pydantic import Field

from cutcard.core.errors import ConfigError
from cutcard.core.text import one_line, read_time
from cutcard.intake.entry import Entry
from cutcard.plugins import Registry, pick
from cutcard.settings.document import Node
from cutcard.settings.section import Section, Text, path_from

from . import criteria

REFERENCE = "reference:"  # starts the id of a player that a criterion names
Points = Annotated[float, Field(ge=0, le=10**6)]
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+")


class EntryReader(Protocol):
    folder: Path

    def read(self, node: Node, key: str) -> list[Entry]: ...


@dataclass(frozen=True)
class Criterion:
    name: str
    points: float
    test: criteria.RubricTest
    settings: Any
    written: dict[str, Any]  # its keys as the file has them, with an Entry for each player


@dataclass(frozen=True)
class Override:
    points: float
    reason: str


@dataclass(frozen=True)
class Rubric:
    criteria: tuple[Criterion, ...]
    references: tuple[Entry, ...]  # the players that the criteria name
    due: datetime | None
    late_penalty: float  # a share of the mark
    excused: tuple[str, ...]
    overrides: dict[str, Override]
    coaching: bool

    @property
    def points(self) -> float:
        return sum(criterion.points for criterion in self.criteria)


class Options:
    """One criterion's keys, as its test reads them. What is wrong is reported with its line."""

    def __init__(self, section: Section, reader: EntryReader) -> None:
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
        if node and isinstance(node.value, str) and _NUMBER.fullmatch(node.value):
            return float(self.take(key, float, 0.0))
        return self.player(key)


def read_rubric(top: Section, reader: EntryReader, registry: Registry) -> Rubric | None:
    if top.node("grading") is None:
        return None
    section = top.section("grading")
    tests = criteria.find(registry)
    listed = [_read_criterion(node, section, reader, tests) for node in section.items("criteria")]
    if not listed:
        section.complain("criteria", "there are none; list some, such as {points: 10, test: loads}")
    found = tuple(filter(None, listed))
    if len({criterion.name.casefold() for criterion in found}) < len(found):
        section.complain("criteria", "two have the same name")

    references: dict[str, Entry] = {}
    for entry in (v for c in found for v in c.written.values() if isinstance(v, Entry)):
        if references.setdefault(entry.id, entry).path != entry.path:
            section.complain("criteria", f"two players are called {entry.id}; give one an `id:`")
    rubric = Rubric(
        criteria=found,
        references=tuple(references.values()),
        due=_read_due(section),
        late_penalty=_read_penalty(section),
        excused=tuple(section.take("excused", list[Text], [])),
        overrides=_read_overrides(section),
        coaching=section.take("coaching", bool, True),
    )
    section.finish()
    return rubric


def _read_criterion(
    node: Node, parent: Section, reader: EntryReader, tests: dict[str, criteria.RubricTest]
) -> Criterion | None:
    section = Section(node, parent.problems, "grading.criteria")
    options = Options(section, reader)
    name, kind = section.take("name", Text), options.require("test", Text)
    if kind is None:
        return None
    try:
        test = pick(kind, tests, "test")
    except ConfigError as error:
        section.complain("test", str(error))
        return None
    settings = test.read(options)
    section.finish()
    written = {key: section.plain(key) for key in section.keys_taken if section.has(key)}
    return Criterion(
        one_line(name or test.name, 60), options.points, test, settings, written | options.players
    )


def _read_due(section: Section) -> datetime | None:
    text = section.take("due", Text)
    due = read_time(text) if text and ":" in text else None
    if text and due is None:
        section.complain("due", f"must be a time such as 2026-06-09 14:20 +08:00, not {text}")
    return due


def _read_penalty(section: Section) -> float:
    text = section.take("late_penalty", Text, "0")
    found = re.fullmatch(r"(\d+(?:[.,]\d+)?) ?%|0", text)
    share = float((found[1] or "0").replace(",", ".")) / 100 if found else None
    if share is None or share > 1:
        section.complain("late_penalty", f"must be a percentage, such as 10%, not {text}")
    return share or 0.0


def _read_overrides(parent: Section) -> dict[str, Override]:
    node = parent.node("overrides") or Node({})
    if not isinstance(node.value, dict):
        parent.complain("overrides", "must be like {s1002: {points: 80, reason: appeal upheld}}")
        return {}
    overrides = {}
    for id_, value in node.value.items():
        section = Section(value, parent.problems, f"grading.overrides.{id_}")
        overrides[id_] = Override(
            section.take("points", Points), one_line(section.take("reason", Text, ""), 500)
        )
        for key in ("points", "reason"):
            if not section.has(key) and (value.blank or isinstance(value.value, dict)):
                section.complain(key, "is missing")
        section.finish()
    return overrides
