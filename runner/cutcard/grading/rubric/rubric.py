"""The `grading` part of a league file."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace

from cutcard.core import Game
from cutcard.core.text import one_line
from cutcard.league.scoring.built_in import scorings_in
from cutcard.league.settings.document import Node
from cutcard.league.settings.league_file import GradingKeys, OverrideKeys
from cutcard.league.settings.parts import choose, choose_part
from cutcard.league.settings.section import Section
from cutcard.plugins import Registry
from cutcard.programs.entry import Entry

from .built_in import tests_in
from .criterion import Criterion
from .lateness import LatePolicy, read_late_policy
from .options import REFERENCE, Options, PlayerFinder
from .requires import link
from .tests import PytestFile


@dataclass(frozen=True)
class Override:
    points: float | None  # the final mark; None if `add` is given instead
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
    reviewed: tuple[str, ...] = ()

    @property
    def points(self) -> float:
        return sum(criterion.points for criterion in self.criteria if not criterion.extra)

    def prepared(self, ids: Collection[str]) -> Rubric:
        """With whatever the criteria's tests read from files."""
        ready = [replace(c, settings=c.test.prepare(c.settings, ids)) for c in self.criteria]
        return replace(self, criteria=tuple(ready))


def pytest_files(rubric: Rubric | None) -> list[PytestFile]:
    criteria = rubric.criteria if rubric else ()
    return [each.settings for each in criteria if isinstance(each.settings, PytestFile)]


def read_rubric(
    top: Section, reader: PlayerFinder, registry: Registry, game: Game | None
) -> Rubric | None:
    if top.node("grading") is None:
        return None
    section = top.section("grading")
    listed = [
        _read_criterion(node, section, reader, registry, game) for node in section.items("criteria")
    ]
    if not listed:
        section.complain("criteria", "there are none; list some, such as {points: 10, test: loads}")
    found = tuple(filter(None, listed))
    if len({criterion.name.casefold() for criterion in found}) < len(found):
        section.complain("criteria", "two have the same name")
    elif len(found) == len(listed):
        found = link(found, section.problems)

    references: dict[str, Entry] = {}
    for entry in (v for c in found for v in c.written.values() if isinstance(v, Entry)):
        if (
            entry.id.startswith(REFERENCE)
            and references.setdefault(entry.id, entry).path != entry.path
        ):
            section.complain("criteria", f"two players are called {entry.id}; give one an `id:`")
    keys = section.read(GradingKeys)
    late = read_late_policy(section, keys.due, keys.timezone)
    overrides = _read_overrides(section)
    section.finish()
    players = tuple(references.values())
    excused, reviewed = tuple(keys.excused), tuple(keys.reviewed)
    return Rubric(found, players, late, excused, overrides, keys.coaching, reviewed)


def _read_criterion(
    node: Node, parent: Section, reader: PlayerFinder, registry: Registry, game: Game | None
) -> Criterion | None:
    section = Section(node, parent.problems, "grading.criteria")
    options = Options(section, reader, game)
    test = choose(section, "test", tests_in(registry))
    if test is None:
        if not section.problems.found:  # or the criterion would just be left out
            section.complain("test", "must not be empty")
        return None
    settings, counted = test.read(options), test.counted(options)
    scoring = test.scoring(settings)
    if test.uses_scores and not scoring and "scoring" not in section.keys_taken:
        scoring = choose_part(section, "scoring", scorings_in(registry))
    section.finish()
    written = {key: section.plain(key) for key in section.keys_taken if section.has(key)}
    lines = {key: value.line for key in written if (value := section.node(key))}
    common = options.common
    return Criterion(
        name=one_line(common.name or test.name, 60),
        points=options.points,
        test=test,
        settings=settings,
        scoring=scoring,
        extra=common.extra,
        written=written | options.players,
        lines=lines,
        counted=counted,
        requires=common.requires and one_line(common.requires, 60),
    )


def _read_overrides(grading: Section) -> dict[str, Override]:
    overrides = {}
    listed = grading.by_id("overrides", "{s1002: {points: 80, reason: appeal upheld}}")
    for id_, node in listed.items():
        section = Section(node, grading.problems, f"grading.overrides.{id_}")
        keys = section.read(OverrideKeys)
        overrides[id_] = Override(keys.points, one_line(keys.reason or "", 500), keys.add)
        if section.has("points") and section.has("add"):
            section.complain("add", "cannot go with `points`, which is the final mark")
        if section.is_mapping and not section.has("points") and not section.has("add"):
            section.complain("points", "is missing; give the final mark, or `add`")
        section.finish()
    return overrides
