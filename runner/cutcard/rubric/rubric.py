"""The `grading` part of a league file."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime

from cutcard.core.text import one_line, read_time
from cutcard.intake.entry import Entry
from cutcard.plugins import Registry
from cutcard.scoring.built_in import scorings_in
from cutcard.settings.document import Node
from cutcard.settings.parts import choose, choose_part
from cutcard.settings.section import Section, Text

from .built_in import tests_in
from .criterion import Criterion
from .options import Options, PlayerFinder, Points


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

    def prepared(self, ids: Collection[str]) -> Rubric:
        """With whatever the criteria's tests read from files."""
        ready = [replace(c, settings=c.test.prepare(c.settings, ids)) for c in self.criteria]
        return replace(self, criteria=tuple(ready))


def read_rubric(top: Section, reader: PlayerFinder, registry: Registry) -> Rubric | None:
    if top.node("grading") is None:
        return None
    section = top.section("grading")
    listed = [
        _read_criterion(node, section, reader, registry) for node in section.items("criteria")
    ]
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
    node: Node, parent: Section, reader: PlayerFinder, registry: Registry
) -> Criterion | None:
    section = Section(node, parent.problems, "grading.criteria")
    options = Options(section, reader)
    name = section.take("name", Text)
    options.require("test", Text)
    test = choose(section, "test", tests_in(registry))
    if test is None:
        return None
    settings = test.read(options)
    scoring = None
    if test.uses_scores and "scoring" not in section.keys_taken:
        scoring = choose_part(section, "scoring", scorings_in(registry))
    section.finish()
    written = {key: section.plain(key) for key in section.keys_taken if section.has(key)}
    return Criterion(
        one_line(name or test.name, 60),
        options.points,
        test,
        settings,
        scoring,
        written | options.players,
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
