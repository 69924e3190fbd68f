"""The `grading` part of a league file."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field

from cutcard.core.text import one_line
from cutcard.intake.entry import Entry
from cutcard.plugins import Registry
from cutcard.scoring.built_in import scorings_in
from cutcard.settings.document import Node
from cutcard.settings.parts import choose, choose_part
from cutcard.settings.section import Section, Text

from .built_in import tests_in
from .criterion import Criterion
from .lateness import LatePolicy, read_late_policy
from .options import REFERENCE, Options, PlayerFinder, Points

_Change = Annotated[float, Field(ge=-(10**6), le=10**6)]


@dataclass(frozen=True)
class Override:
    points: float | None  # the final mark, or else
    reason: str
    add: float | None = None


@dataclass(frozen=True)
class Rubric:
    criteria: tuple[Criterion, ...]
    references: tuple[Entry, ...]  # the players that the criteria name
    late: LatePolicy
    excused: tuple[str, ...]
    overrides: dict[str, Override]
    coaching: bool

    @property
    def points(self) -> float:
        return sum(criterion.points for criterion in self.criteria if not criterion.extra)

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
        if (
            entry.id.startswith(REFERENCE)
            and references.setdefault(entry.id, entry).path != entry.path
        ):
            section.complain("criteria", f"two players are called {entry.id}; give one an `id:`")
    rubric = Rubric(
        criteria=found,
        references=tuple(references.values()),
        late=read_late_policy(section),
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
    extra = section.take("extra", bool, False)
    scoring = test.scoring(settings)
    if test.uses_scores and not scoring and "scoring" not in section.keys_taken:
        scoring = choose_part(section, "scoring", scorings_in(registry))
    section.finish()
    written = {key: section.plain(key) for key in section.keys_taken if section.has(key)}
    return Criterion(
        one_line(name or test.name, 60),
        options.points,
        test,
        settings,
        scoring,
        extra,
        written | options.players,
    )


def _read_overrides(grading: Section) -> dict[str, Override]:
    overrides = {}
    listed = grading.by_id("overrides", "{s1002: {points: 80, reason: appeal upheld}}")
    for id_, node in listed.items():
        section = Section(node, grading.problems, f"grading.overrides.{id_}")
        reason = one_line(section.take("reason", Text, ""), 500)
        overrides[id_] = Override(
            section.take("points", Points), reason, section.take("add", _Change)
        )
        if node.blank or isinstance(node.value, dict):
            if section.has("points") and section.has("add"):
                section.complain("add", "cannot go with `points`, which is the final mark")
            if not section.has("points") and not section.has("add"):
                section.complain("points", "is missing; give the final mark, or `add`")
            if not section.has("reason"):
                section.complain("reason", "is missing")
        section.finish()
    return overrides
