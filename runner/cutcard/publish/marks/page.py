"""marks.html: the class's marks on one page, for the teacher alone."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import median_low
from typing import NamedTuple

from markupsafe import escape

from cutcard.grading.flags.copies import Copies, Side
from cutcard.grading.flags.matches import CommonCause
from cutcard.grading.marksheet import Marksheet, points_by_criterion
from cutcard.publish.site.charts import Scale
from cutcard.publish.templating import render

from .formats import in_words

_BARS = 20
_MOST_CODE = 2_400_000  # bytes, which keeps the page of a class of 150 under 3 MB


class Bar(NamedTuple):
    low: float
    high: float
    students: int


def _histogram(points: Sequence[float], out_of: float) -> list[Bar]:
    """Each bar runs up to its `high`, which only the last one includes."""
    width = (max([out_of, *points]) or 1) / _BARS
    places = [min(int(each / width + 1e-9), _BARS - 1) for each in points]
    return [Bar(n * width, (n + 1) * width, places.count(n)) for n in range(_BARS)]


def _as_many_as_fit(pairs: Iterable[tuple[Side, Side]]) -> Iterator[tuple[Side, Side]]:
    room = _MOST_CODE
    for pair in pairs:
        parts = (text for side in pair for file in side.files.values() for text, _ in file)
        if (room := room - sum(len(escape(x).encode()) + len("<mark></mark>") for x in parts)) < 0:
            return
        yield pair


def marks_page(
    sheet: Marksheet, worth: Mapping[str, float], faults: Sequence[CommonCause], copies: Copies
) -> str:
    """`worth` has each criterion's points."""
    bars = _histogram([grade.points or 0 for grade in sheet.ready], sheet.out_of)
    shown = list(_as_many_as_fit(copies.side_by_side(*pair) for pair in copies.pairs))
    beside = {other.id: (n, one.id) for n, (one, other) in enumerate(shown, 1)}
    beside |= {one.id: (n, other.id) for n, (one, other) in enumerate(shown, 1)}
    return render(
        "marks.html",
        sheet=sheet,
        worth=worth,
        causes=faults,
        advice_in_words=in_words(sheet.deals_advice),
        copies=shown,
        beside={x.id: beside[x.entrant] for x in sheet.everyone if x.entrant in beside},
        more_copies=len(copies.pairs) - len(shown),
        names={id_: x.name for x in sheet.everyone for id_ in (x.entrant, x.id)},
        bars=bars,
        heights=Scale.around([max(4, *(bar.students for bar in bars))]),
        scale=Scale(0, bars[-1].high, ()),
        by_criterion=[
            _histogram(points_by_criterion(sheet.grades, index), worth[name])
            for index, name in enumerate(sheet.criteria)
        ],
        usual_margin=median_low([grade.margin or 0 for grade in sheet.ready] or [0]),
    )
