"""The `grading` part of a league file."""

import sys
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

from cutcard.core import hookimpl
from cutcard.core.text import one_line
from cutcard.league.league import League
from cutcard.league.scoring.built_in import scorings_in
from cutcard.league.scoring.scoring import Scoring
from cutcard.league.settings.entries import PlayerFinder
from cutcard.league.settings.keys import choose, choose_part, refuse_unknown
from cutcard.league.settings.league_file import CriterionKeys, GradingKeys
from cutcard.plugins import Registry
from cutcard.programs.entry import Entry

from .automatic import Beats, Loads, NoFaults, Rank, Score, WinRate
from .criterion import Criterion, Options, RubricTest, link
from .lateness import LatePolicy, read_late_policy
from .manual import Manual
from .tests import Tests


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
    overrides: dict[str, Override]
    keys: GradingKeys  # as the file has them

    @property
    def points(self) -> float:
        return sum(criterion.points for criterion in self.criteria if not criterion.extra)

    @property
    def narrow(self) -> float:
        """The margin that is narrow enough, in points."""
        return self.keys.margin.of(self.points)

    def measures(self, leagues: Scoring) -> list[Scoring]:
        return list(dict.fromkeys(each.measure(leagues) for each in self.criteria))

    def prepared(self, ids: Collection[str]) -> Self:
        """With whatever the criteria's tests read from files."""
        ready = [replace(c, settings=c.test.prepare(c.settings, ids)) for c in self.criteria]
        return replace(self, criteria=tuple(ready))


def read_rubric(keys: GradingKeys, finder: PlayerFinder, registry: Registry) -> Rubric:
    node = keys.node["criteria"]
    if not keys.criteria:
        node.complain("there are none; list some, such as {points: 10, test: loads}")
    criteria = tuple(filter(None, [_read_criterion(x, finder, registry) for x in keys.criteria]))
    if len({criterion.name.casefold() for criterion in criteria}) < len(criteria):
        node.complain("two have the same name")
    elif len(criteria) == len(keys.criteria):
        criteria = link(criteria)

    references: dict[str, Entry] = {}
    for entry in (each for c in criteria for each in c.players if each not in c.opponents):
        if references.setdefault(entry.id, entry).path != entry.path:
            node.complain(f"two players are called {entry.id}; give one an `id:`")
    overrides = {
        id_: Override(each.points, one_line(each.reason or "", 500), each.add)
        for id_, each in keys.overrides.items()
    }
    return Rubric(criteria, tuple(references.values()), read_late_policy(keys), overrides, keys)


def _read_criterion(
    keys: CriterionKeys, finder: PlayerFinder, registry: Registry
) -> Criterion | None:
    node, tests = keys.node, registry.collect("cutcard_rubric_tests", [sys.modules[__name__]])
    test: RubricTest | None = choose(node, "test", keys.test, tests)
    if test is None:
        if node["test"].value == "":  # or the criterion would just be left out
            node["test"].complain("must not be empty")
        return None
    options = Options(test.Keys.read(node), finder)
    settings, counted = test.read(options), test.counted(options)
    scoring = test.scoring(settings)
    known = [name for name in test.Keys.names() if name != "scoring"] + options.taken
    if test.uses_scores and not scoring and "scoring" not in known:
        scoring = choose_part(node, "scoring", keys.scoring, scorings_in(registry))
        known += ["scoring", *(scoring.written_keys if scoring else ())]
    refuse_unknown(node, known)
    written = {name: node[name].plain() for name in known if node[name].is_given}
    return Criterion(
        name=one_line(keys.name or test.name, 60),
        points=options.points,
        test=test,
        settings=settings,
        scoring=scoring,
        extra=keys.extra,
        written=written | options.players,
        node=node,
        counted=counted,
        requires=keys.requires and one_line(keys.requires, 60),
    )


@hookimpl
def cutcard_rubric_tests() -> list[RubricTest]:
    return [Loads(), NoFaults(), Beats(), Score(), WinRate(), Rank(), Tests(), Manual()]


@dataclass(frozen=True, repr=False, kw_only=True)
class Assignment(League):
    """A league, with the rubric by which it is marked."""

    rubric: Rubric | None  # None if the file has no `grading`
