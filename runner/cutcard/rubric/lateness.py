"""The late policy."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from cutcard.core.errors import ConfigError
from cutcard.core.text import count
from cutcard.intake.entry import Entry
from cutcard.intake.times import read_deadline, read_span
from cutcard.settings.league_file import A_TIME, DailyPenaltyKeys
from cutcard.settings.section import Section
from cutcard.settings.values import Share

_DAY, _ON_TIME = timedelta(days=1), timedelta(0)


@dataclass(frozen=True)
class Lateness:
    days: int = 0  # that have begun, after any extension and grace
    share: float = 0.0  # of the mark, to be taken off
    assumed: bool = False  # only that it was late is known, and how late would matter


@dataclass(frozen=True)
class LatePolicy:
    due: datetime | None
    share: float
    per_day: bool
    grace: timedelta
    at_most: float
    extensions: dict[str, timedelta]  # by the id as it was typed

    def judge(self, entry: Entry, extensions: Iterable[timedelta] = ()) -> Lateness:
        """A team has the longest of its members' extensions."""
        allowed = self.grace + max(extensions, default=_ON_TIME)
        late_by = self.late_by(entry)
        days = max(math.ceil(((_DAY if late_by is None else late_by) - allowed) / _DAY), 0)
        share = min(self.share * (days if self.per_day else min(days, 1)), self.at_most)
        matters = bool(self.share and (self.per_day or allowed))
        return Lateness(days, round(share, 9), assumed=late_by is None and matters)

    def late_by(self, entry: Entry) -> timedelta | None:
        """None if it is late by a time that nobody has given."""
        if entry.late_by is not None:
            return entry.late_by
        if entry.late is False:
            return _ON_TIME
        if entry.submitted is None or self.due is None:
            return None if entry.late else _ON_TIME
        if entry.submitted.tzinfo and not self.due.tzinfo:
            raise ConfigError(
                "grading.due: the download's times have a time zone, so this needs one too, "
                "such as +08:00"
            )
        by = entry.submitted.replace(tzinfo=entry.submitted.tzinfo or self.due.tzinfo) - self.due
        return None if entry.late and by <= _ON_TIME else max(by, _ON_TIME)

    def describe(self, lateness: Lateness, earned: float) -> str:
        late = f"{count(lateness.days, 'day')} late" if self.per_day else "late"
        return f"{late}: {100 * lateness.share:g}% of {earned:g} is taken off"


def read_late_policy(grading: Section, due: datetime | None) -> LatePolicy:
    extensions, node = _read_extensions(grading, due), grading.node("late_penalty")
    if node is None or not isinstance(node.value, dict):
        share = grading.take("late_penalty", Share, 0.0)
        return LatePolicy(due, share, False, _ON_TIME, 1, extensions)
    section = grading.section("late_penalty")
    daily = section.read(DailyPenaltyKeys)
    section.finish()
    return LatePolicy(due, daily.per_day or 0.0, True, daily.grace, daily.at_most, extensions)


def _read_extensions(grading: Section, due: datetime | None) -> dict[str, timedelta]:
    extensions = {}
    for id_, node in grading.by_id("extensions", "{s1001: 2 days}").items():
        text = str(node.plain())
        span, deadline = read_span(text), read_deadline(text)
        problem = None
        if span is not None:
            extensions[id_] = span
        elif deadline is None:
            problem = f"must be a length such as 2 days, or {A_TIME}, not {text}"
        elif due is None or (deadline.tzinfo and not due.tzinfo):
            problem = "is a time, so it needs `due`, with a time zone if this has one"
        elif (span := deadline.replace(tzinfo=deadline.tzinfo or due.tzinfo) - due) < _ON_TIME:
            problem = "is before `due`"
        else:
            extensions[id_] = span
        if problem:
            grading.problems.add(node.line, f"grading.extensions.{id_}", problem)
    return extensions
