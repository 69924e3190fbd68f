"""The late policy. A day ends at the deadline's time on the course's own clocks."""

import functools
import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from cutcard.core.text import ConfigError, Note, count, worded
from cutcard.course.class_list import Arrival
from cutcard.course.times import days_in, read_deadline, read_span, readings_of, zone_names
from cutcard.league.settings.keys import Deduction
from cutcard.league.settings.league_file import A_TIME, GradingKeys, GrowingPenaltyKeys

_DAY, _HOUR, _ON_TIME = timedelta(days=1), timedelta(hours=1), timedelta(0)
_NOTHING, _EVERYTHING = Deduction(0, is_share=True), Deduction(1, is_share=True)
_LONGEST_EXTENSION = timedelta(days=10**4)


@dataclass(frozen=True)
class Lateness:
    """Two are equal if they cost the same."""

    penalty: Deduction = _NOTHING
    at_most: Deduction = _EVERYTHING  # which may be in another unit
    # The days or hours that have begun, after any extension and grace.
    by: timedelta = field(default=_ON_TIME, compare=False)
    assumed: bool = field(default=False, compare=False)  # the time is unknown, and could matter

    @property
    def days(self) -> int:
        return math.ceil(self.by / _DAY)

    @property
    def share(self) -> float:
        return self.penalty.amount if self.penalty.is_share else 0

    def taken_from(self, earned: float) -> float:
        return round(min(self.penalty.of(earned), self.at_most.of(earned)), 2)


@dataclass(frozen=True)
class LatePolicy:
    due: datetime | None  # in the course's zone, so that adding days keeps its time of day
    extensions: dict[str, timedelta]  # by the id as it was typed
    cost: Deduction
    per: timedelta | None = None  # a day or an hour, unless the cost is taken only once
    grace: timedelta = _ON_TIME
    at_most: Deduction = _EVERYTHING

    def judge(self, arrival: Arrival, extensions: Collection[timedelta] = ()) -> Lateness:
        """How late some work is. A team gets the longest of its members' extensions."""
        extension, period = max(extensions, default=_ON_TIME), self.per or _DAY
        allowed = self.grace + extension
        late_by, submitted = arrival.late_by, self._time_of(arrival)
        if late_by is None and not arrival.late and not submitted:
            late_by = _ON_TIME
        assumed, is_unbounded = False, self._after(1) != self._after(2)
        if submitted and not (arrival.late and submitted <= self._end(_ON_TIME, _ON_TIME)):
            periods = self._periods_until(submitted, extension)
        else:
            periods = max(math.ceil(((_DAY if late_by is None else late_by) - allowed) / period), 0)
            assumed = late_by is None and bool(self.cost.amount and (is_unbounded or allowed))
        return Lateness(self._after(periods), self.at_most, periods * period, assumed)

    def _after(self, periods: int) -> Deduction:
        amount = round(self.cost.amount * (periods if self.per else min(periods, 1)), 9)
        most = self.at_most.amount if self.at_most.is_share == self.cost.is_share else math.inf
        return replace(self.cost, amount=min(amount, most))

    def knows_of(self, arrival: Arrival) -> bool:
        """Whether anything says if it was late."""
        is_stated = arrival.late is not None or arrival.late_by is not None
        return is_stated or bool(self._time_of(arrival))

    def doubts(self, arrival: Arrival, extensions: Collection[timedelta]) -> Iterator[Note]:
        """What could alter the penalty: an unknown number of days, or a change of the clocks."""
        late = self.judge(arrival, extensions)
        if late.assumed:
            yield Note.of("lateness_assumed", days=1)
        due, when = self.due, arrival.submitted
        if not (self._time_of(arrival) and self.cost.amount and due and when):
            return
        time = f"{when:%Y-%m-%d %H:%M}"
        code = self.judge(replace(arrival, submitted=arrival.code_submitted or when), extensions)
        if code != late:
            yield Note.of("late_write_up", time=time, days=_in_days(code.by))
        if self.judge(replace(arrival, submitted=when.replace(fold=1)), extensions) != late:
            yield Note.of("time_ambiguous", time=time, days=_in_days(late.by))
        # A time without a zone is on the course's clocks already.
        if when.tzinfo and isinstance(due.tzinfo, timezone) and due.utcoffset() and when > due:
            zoned = (replace(self, due=due.astimezone(zone)) for zone in _zones_like(due))
            if any(policy.judge(arrival, extensions) != late for policy in zoned):
                yield Note.of("clocks_may_have_changed")

    def _time_of(self, arrival: Arrival) -> datetime | None:
        """When it was handed in, in UTC, if that is what decides."""
        when = arrival.submitted
        if when is None or self.due is None or arrival.late_by is not None or arrival.late is False:
            return None
        if when.tzinfo and not self.due.tzinfo:
            raise ConfigError(worded("deadline_needs_zone"))
        return when.replace(tzinfo=when.tzinfo or self.due.tzinfo or UTC).astimezone(UTC)

    def _end(self, days: timedelta, grace: timedelta) -> datetime:
        """The deadline in UTC, moved on by `days` and `grace`.

        Whole days go by the calendar, so they keep the time of day when the clocks change.
        """
        assert self.due
        due = self.due if self.due.tzinfo else self.due.replace(tzinfo=UTC)
        days += timedelta(grace.days)
        # If the clocks go back and this time comes twice, the student gets the later one.
        return (max(readings_of(due + days)) if days else due.astimezone(UTC)) + grace % _DAY

    def _periods_until(self, submitted: datetime, extension: timedelta) -> int:
        late_by = submitted - self._end(extension, self.grace)
        if self.per == _HOUR:
            return max(math.ceil(late_by / _HOUR), 0)
        days = max(late_by.days - 1, 0)
        while submitted > self._end(extension + timedelta(days), self.grace):
            days += 1
        return days

    def describe(self, lateness: Lateness, earned: float) -> str:
        unit, taken = "hour" if self.per == _HOUR else "day", lateness.taken_from(earned)
        late = f"{count(lateness.by // self.per, unit)} late" if self.per else "late"
        is_share = taken == round(lateness.share * earned, 2)
        part = f"{100 * lateness.share:g}%" if is_share else f"{taken:g}"
        return f"{late}: {part} of {earned:g} is taken off"


def _in_days(span: timedelta) -> float:
    """As a teacher types it for `days_late`. It is rounded down, or another hour would begin."""
    return math.floor(span / _DAY * 100) / 100 if span % _DAY else span.days


@functools.cache
def _zones_like(due: datetime) -> list[ZoneInfo]:
    zones = map(ZoneInfo, zone_names())
    return [zone for zone in zones if due.astimezone(zone).utcoffset() == due.utcoffset()]


def read_late_policy(keys: GradingKeys) -> LatePolicy:
    due, penalty, extensions = keys.due, keys.late_penalty, {}
    try:
        due = due and _in_zone(due, keys.timezone)
    except ValueError as error:
        keys.node["due"].complain(str(error))
    for id_, text in keys.extensions.items():
        try:
            extensions[id_] = _read_extension(text, due)
        except ValueError as error:
            keys.node["extensions"][id_].complain(str(error))
    for node in (keys.node["late_penalty"], keys.node["late_penalty"]["per_day"]):
        if re.fullmatch(r"0?[.,]0*[1-9]\d*", str(node.value)):
            node.complain("could be a share or points; write it as in 10%, or as in 0.1 points")
    if not isinstance(penalty, GrowingPenaltyKeys):
        return LatePolicy(due, extensions, penalty or _NOTHING)
    cost, per = (penalty.per_hour, _HOUR) if penalty.per_hour else (penalty.per_day, _DAY)
    at_most = penalty.at_most or _EVERYTHING
    return LatePolicy(due, extensions, cost or _NOTHING, per, penalty.grace, at_most)


def _in_zone(deadline: datetime, zone: tzinfo | None) -> datetime:
    deadline = deadline.replace(tzinfo=deadline.tzinfo or zone)
    if deadline.tzinfo and len(readings_of(deadline)) > 1:
        one, other = (deadline.replace(fold=fold).isoformat()[-6:] for fold in (0, 1))
        raise ValueError(worded("deadline_ambiguous", zone=deadline.tzinfo, one=one, other=other))
    return deadline.astimezone(zone) if zone else deadline


def _read_extension(text: str, due: datetime | None) -> timedelta:
    """How far it moves the deadline on the course's clocks. Raises ValueError."""
    if (span := read_span(text)) is not None:
        if span > _LONGEST_EXTENSION:
            raise ValueError(f"must be at most {_LONGEST_EXTENSION.days:,} days")
        if due is None or due.tzinfo is None:
            return span
        days = days_in(text)  # only whole days follow a change of the clocks
        return ((due + days).astimezone(UTC) + (span - days)).astimezone(due.tzinfo) - due
    if (deadline := read_deadline(text)) is None:
        raise ValueError(f"must be a length such as 2 days, or {A_TIME}, not {text}")
    if due is None or (deadline.tzinfo and not due.tzinfo):
        raise ValueError("is a time, so it needs `due`, with a time zone if this has one")
    if (span := _in_zone(deadline, due.tzinfo) - due) < _ON_TIME:
        raise ValueError("is before `due`")
    return span
