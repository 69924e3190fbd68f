"""The tests that a rubric's criteria can use."""

from __future__ import annotations

import math
import sys
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

from cutcard.core import hookimpl
from cutcard.core.errors import ConfigError
from cutcard.core.text import count
from cutcard.intake.roster import Roster
from cutcard.plugins import Registry
from cutcard.scoring.statistics import Estimate
from cutcard.settings.section import Text

if TYPE_CHECKING:
    from cutcard.scoring.standings import Tally

    from .rubric import Options


UNMARKED = "not yet marked"


@dataclass(frozen=True)
class Mark:
    share: float  # of the criterion's points, from 0 to 1
    reason: str  # for the student
    flag: str | None = None  # for the teacher
    more_deals: int | None = None  # that would probably settle a close call


@dataclass(frozen=True)
class Evidence:
    """One student's results, and those of the players that the rubric names."""

    id: str
    tally: Tally
    estimate: Estimate
    references: Mapping[str, Estimate]
    deals: int  # the league's setting

    def more_deals(self, difference: Estimate) -> int | None:
        """How many more would take its interval off zero, or None if it is not on zero."""
        margin = difference.margin or 0.0
        if margin < 1e-9 or abs(difference.mean) > margin:
            return None
        # An interval narrows with the square root of the deals.
        factor = min((margin / max(abs(difference.mean), 1e-9)) ** 2, 1e6)
        return max(math.ceil(self.deals * factor) - self.deals, 1)


class RubricTest(ABC):
    name: str
    automatic = True  # so that it can run in an autograder

    def read(self, options: Options) -> Any:
        """Take the criterion's own keys. What this gives is passed to the other methods."""
        return None

    def prepare(self, settings: Any, ids: Collection[str]) -> Any:
        """Read any files, before any match. What this gives replaces `settings`."""
        return settings

    @abstractmethod
    def mark(self, settings: Any, evidence: Evidence) -> Mark: ...


class Loads(RubricTest):
    name = "loads"

    def mark(self, settings: None, evidence: Evidence) -> Mark:
        tally = evidence.tally
        failures = sum(fault.round == 0 for fault in tally.faults)
        if failures:
            return Mark(0, f"it did not start in {failures} of {count(tally.matches, 'match')}")
        return Mark(1, "it started in every match")


class NoFaults(RubricTest):
    name = "no_faults"

    def mark(self, settings: None, evidence: Evidence) -> Mark:
        tally = evidence.tally
        if tally.faults:
            return Mark(0, f"expelled from {len(tally.faults)} of {count(tally.matches, 'match')}")
        if tally.substituted:
            return Mark(0, f"{count(tally.substituted, 'invalid move')} had to be replaced")
        return Mark(1, f"no fault in {count(tally.matches, 'match')}")


class Beats(RubricTest):
    name = "beats"

    def read(self, options: Options) -> str | None:
        return options.player("player")

    def mark(self, settings: str, evidence: Evidence) -> Mark:
        lead = evidence.estimate.minus(evidence.references[settings])
        low, high = lead.mean - (lead.margin or 0), lead.mean + (lead.margin or 0)
        passed = low > 1e-9
        reason = (
            f"{lead.mean:+z.2f} chips a match against {_short(settings)} (95% interval "
            f"{low:+z.2f} to {high:+z.2f}), which is {'' if passed else 'not '}clearly above zero"
        )
        return Mark(passed, reason, more_deals=evidence.more_deals(lead))


class Score(RubricTest):
    name = "score"

    def read(self, options: Options) -> tuple[str | float | None, ...]:
        zero, full = (options.number_or_player(key) for key in ("zero_at", "full_at"))
        if zero is not None and (zero == full or _both_numbers_falling(zero, full)):
            options.complain("full_at", "must be above zero_at")
        return zero, full

    def mark(self, settings: tuple[str | float, str | float], evidence: Evidence) -> Mark:
        mine = evidence.estimate
        zero, full = (
            evidence.references[end] if isinstance(end, str) else Estimate(end, {}, mine.deals)
            for end in settings
        )
        zero_is, full_is = (f", as {_short(end)} scored" * isinstance(end, str) for end in settings)
        if full.mean <= zero.mean:
            raise ConfigError(
                f"full_at ({full.mean:.2f}{full_is}) is not above zero_at "
                f"({zero.mean:.2f}{zero_is}); choose other ends, or play more deals"
            )
        reason = (
            f"scored {mine.mean:z.2f} chips a match, where no points is {zero.mean:z.2f}{zero_is}, "
            f"and full points is {full.mean:z.2f}{full_is}"
        )
        share = (mine.mean - zero.mean) / (full.mean - zero.mean)
        close = filter(None, (evidence.more_deals(mine.minus(end)) for end in (zero, full)))
        return Mark(min(max(share, 0), 1), reason, more_deals=max(close, default=None))


def _both_numbers_falling(zero: object, full: object) -> bool:
    return isinstance(zero, float) and isinstance(full, float) and full < zero


def _short(reference: object) -> str:
    return str(reference).rpartition(":")[2]


@dataclass(frozen=True)
class _ManualSettings:
    path: Path
    columns: list[str]
    points: float
    given: Mapping[str, list[float]] | None = None
    strays: tuple[str, ...] = ()


class Manual(RubricTest):
    name = "manual"
    automatic = False

    def read(self, options: Options) -> _ManualSettings:
        return _ManualSettings(
            options.path("from"), options.require("columns", list[Text]), options.points
        )

    def prepare(self, settings: _ManualSettings, ids: Collection[str]) -> _ManualSettings:
        roster = Roster(settings.path, ids, settings.columns)
        roster.check_matches(ids)
        sheet = roster.sheet
        columns = [sheet.column(title) for title in settings.columns]
        given = {}
        for student in roster.students:
            readings = [[sheet.number(row, column) for column in columns] for row in student.rows]
            if any(reading != readings[0] for reading in readings):
                raise sheet.error(student.rows[-1], f"{student.id} has two rows of different marks")
            marks = given[student.known_as or student.id] = [
                x for x in readings[0] if x is not None
            ]
            for mark in marks:
                if not 0 <= mark <= settings.points:
                    raise sheet.error(
                        student.rows[0], f"{mark:g} is not from 0 to {settings.points:g}"
                    )
        return replace(
            settings, given=given, strays=tuple(i for i in given if given[i] and i not in ids)
        )

    def mark(self, settings: _ManualSettings, evidence: Evidence) -> Mark:
        marks = (settings.given or {}).get(evidence.id)
        if not marks:
            strays = f"; its rows for {', '.join(settings.strays)} match no submission"
            flag = f"{settings.path.name} has no mark" + strays * bool(settings.strays)
            return Mark(0, UNMARKED, flag=flag)
        lacking = len(settings.columns) - len(marks)
        rounded = min(math.floor(fmean(marks) + 0.5), settings.points)  # a half goes up
        return Mark(
            rounded / (settings.points or 1),
            f"the mean of {', '.join(f'{mark:g}' for mark in marks)}, rounded",
            flag=f"{settings.path.name} lacks {count(lacking, 'mark')}" if lacking else None,
        )


@hookimpl
def cutcard_rubric_tests() -> list[RubricTest]:
    return [Loads(), NoFaults(), Beats(), Score(), Manual()]


def find(registry: Registry) -> dict[str, RubricTest]:
    return registry.collect("cutcard_rubric_tests", [sys.modules[__name__]])
