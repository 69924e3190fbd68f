"""Moments and lengths of time, as people and course platforms write them."""

import functools
import re
import zoneinfo
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from pathlib import Path

from cutcard.core.text import suggest

from .names import words_of

_MOMENT = re.compile(
    r"(?i)(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?:T|,? +)"
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?P<fraction>\.\d+)?)?"
    r" *(?:(?P<half>[AP])\.?M\.?)? *(?P<utc>Z|UTC|GMT)? *"
    r"(?:(?P<sign>[-+])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?)?"
)
_NAMED_ZONE = re.compile(
    r"(?P<time>.*?:\d\d(?: *[AP]\.?M\b\.?)?+) +\(?(?P<zone>[A-Z][A-Z_ /-]+)\)?", re.IGNORECASE
)
# A line for each, in English, French, Spanish, Portuguese, German and Dutch.
_MONTHS = Path(__file__).with_name("months.txt").read_text("utf-8").splitlines()
_DATE_IN_WORDS = re.compile(
    r"(?i)\b(?:(?P<weekday>mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
    r"(?:(?P<month_first>[^\W\d]{3,})\.? )?(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
    r"(?(month_first)|(?: of | de |[ -])(?P<month>[^\W\d]{3,})\.?),?(?: de |[ -])(?P<year>\d{4})\b"
)
_UNITS = {"y": 365 * 86400, "w": 7 * 86400, "d": 86400, "h": 3600, "m": 60, "s": 1}
_AMOUNT = re.compile(
    r"(?i)(\d{1,6}(?:[.,]\d+)?) *"
    r"(years?|weeks?|days?|hours?|hrs?|minutes?|mins?|seconds?|secs?|[wdhms])\b"
)
REST_OF_A_MINUTE = timedelta(seconds=60) - timedelta.resolution


def read_time(text: str) -> datetime | None:
    """Such as 2026-06-09 14:20 +08:00 or 9 June 2026 2pm. It has a zone only if the text does."""
    try:
        if found := _MOMENT.fullmatch(_in_figures(text)):
            return _moment(found)
        # ISO's other forms. A time is required, or `2026-06-09 +08:00` would mean 8 o'clock.
        joined = re.sub(r"\s+(?=[-+Z])", "", text.strip())
        return datetime.fromisoformat(joined) if re.search(r"\d[T ]\d\d", joined) else None
    except (ValueError, OverflowError):
        return None


def _in_figures(text: str) -> str:
    """With a date such as Tuesday 9 June 2026 as 2026-06-09. Raises ValueError with advice."""
    text = re.sub(r"(?i)(?<![\d:.])(\d\d?)(?= ?[ap]\.?m\b)", r"\1:00", " ".join(text.split()))
    if not (found := _DATE_IN_WORDS.search(text)):
        return text
    word = "".join(words_of(found["month"] or found["month_first"]))
    months = [n for n, names in enumerate(_MONTHS, 1) if f" {word}" in f" {names}"]
    if len(months) != 1:
        return text
    day = date(int(found["year"]), months[0], int(found["day"]))
    if found["weekday"] and found["weekday"].title() != f"{day:%a}":
        raise ValueError(f"has the wrong day of the week, since {day} is a {day:%A}")
    time = re.sub(r"(?i)\b(at|on|the)\b|,", "", text.replace(found[0], " "))
    return " ".join([str(day), *time.split()])


@functools.cache
def zone_names() -> list[str]:
    """The zones named after places. One such as EST does not say whether the clocks change."""
    return sorted(name for name in zoneinfo.available_timezones() if "/" in name)


def read_zone(text: str) -> tzinfo:
    """Such as America/New_York. Raises ValueError with advice."""
    wanted = "_".join(text.lower().split())
    if wanted in ("utc", "gmt"):
        return UTC
    if found := [name for name in zone_names() if name.lower() == wanted]:
        return zoneinfo.ZoneInfo(found[0])
    cities = [name for name in zone_names() if name.lower().endswith(f"/{wanted}")]
    near = suggest(cities[0] if cities else text, zone_names())
    hint = f" ({near})" if near.startswith("did you") else ", such as America/New_York"
    raise ValueError(f"must have the name of a known time zone{hint}")


def readings_of(moment: datetime) -> list[datetime]:
    """The one instant of a local time, or its two if the clocks skip or repeat it."""
    return sorted({moment.replace(fold=fold).astimezone(UTC) for fold in (0, 1)})


def read_deadline(text: str) -> datetime | None:
    """The last moment that is in time. Without seconds, it lasts to the end of its minute.

    It may end with the name of a zone. Raises ValueError if that is unknown.
    """
    text = _in_figures(text)
    named = _NAMED_ZONE.fullmatch(text)
    if named and (local := read_deadline(named["time"])):
        return local.replace(tzinfo=read_zone(named["zone"]))
    moment, found = read_time(text), _MOMENT.fullmatch(text)
    if moment and found and not found["second"] and found["hour"] != "24":
        return moment + REST_OF_A_MINUTE
    return moment


def _moment(found: re.Match[str]) -> datetime:
    hour, minute, second = (int(found[part] or 0) for part in ("hour", "minute", "second"))
    hours = range(1, 13) if found["half"] else range(25)
    if hour not in hours or (hour, minute, second) > (24, 0, 0) or minute > 59 or second > 59:
        raise ValueError
    if found["half"]:
        hour = hour % 12 + (12 if found["half"].upper() == "P" else 0)
    zone = UTC if found["utc"] else None
    if found["sign"]:
        offset = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
        zone = timezone(-offset if found["sign"] == "-" else offset)
    day = datetime(int(found["year"]), int(found["month"]), int(found["day"]), tzinfo=zone)
    seconds = second + float(found["fraction"] or 0)
    return day + timedelta(hours=hour, minutes=minute, seconds=seconds)


def days_in(text: str) -> timedelta:
    """The part of a length that is given in days or weeks, and so goes by the calendar."""
    whole = [found[0] for found in _AMOUNT.finditer(text) if found[2][0].lower() in "ywd"]
    return read_span(" ".join(whole)) or timedelta(0)


def read_span(text: str) -> timedelta | None:
    """Such as 15min, 2 days or 1 day 2 hours."""
    amounts = _AMOUNT.findall(text)
    if not amounts or re.sub(r"[\s,]|and", "", _AMOUNT.sub("", text)):
        return None
    seconds = [float(n.replace(",", ".")) * _UNITS[unit[0].lower()] for n, unit in amounts]
    return timedelta(seconds=sum(seconds))
