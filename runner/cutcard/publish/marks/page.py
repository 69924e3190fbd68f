"""marks.html: the class's marks on one page, for the teacher alone."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

import jinja2

from cutcard import __version__
from cutcard.core.text import amount, count, printable
from cutcard.grading.flags.matches import CommonCause
from cutcard.grading.mark import Grade
from cutcard.grading.marksheet import Marksheet
from cutcard.grading.overview import points_by_criterion
from cutcard.publish.site.charts import Scale
from cutcard.publish.site.templating import STATIC

_BARS = 20


class Bar(NamedTuple):
    low: float
    high: float
    students: int


def _histogram(points: Sequence[float], out_of: float) -> list[Bar]:
    """Each bar runs up to its `high`, which only the last one includes."""
    width = (max([out_of, *points]) or 1) / _BARS
    places = [min(int(each / width + 1e-9), _BARS - 1) for each in points]
    return [Bar(n * width, (n + 1) * width, places.count(n)) for n in range(_BARS)]


def _waiting(sheet: Marksheet) -> list[tuple[Grade, list[str]]]:
    """Those about whom somebody has yet to decide something, and what."""
    found, strangers = [], {grade.id for grade in sheet.unmatched}
    for grade in sheet.everyone:
        matters = [*grade.urgent, *(f"{name} is not yet marked" for name in grade.unmarked)]
        if grade.id in strangers:
            matters.append("it was handed in, but is not on the roster")
        if matters:
            found.append((grade, matters))
    return found


def marks_page(sheet: Marksheet, worth: Mapping[str, float], faults: Sequence[CommonCause]) -> str:
    """`worth` has each criterion's points."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader([Path(__file__).parent, STATIC]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(amount=amount, count=count)
    script = (STATIC / "tables.js").read_text(encoding="utf-8")
    marked = [grade for grade in sheet.grades if grade.points is not None]
    bars = _histogram([grade.points or 0 for grade in marked], sheet.out_of)
    page = templates.get_template("marks.html.jinja").render(
        sheet=sheet,
        worth=worth,
        faults=faults,
        waiting=_waiting(sheet),
        strangers={grade.id for grade in sheet.unmatched},
        bars=bars,
        heights=Scale.around([max(4, *(bar.students for bar in bars))]),
        scale=Scale(0, bars[-1].high, ()),
        by_criterion=[
            _histogram(points_by_criterion(sheet.grades, index), worth[name])
            for index, name in enumerate(sheet.criteria)
        ],
        usual_margin=median_low([grade.margin or 0 for grade in marked] or [0]),
        script=script,
        # No other script may run, whatever a name holds.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=__version__,
    )
    return printable(page)
