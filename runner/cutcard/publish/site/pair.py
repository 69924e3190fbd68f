"""What the page that sets two players side by side needs to know of each.

Each player has a file, and the browser joins two of them, so the site does not grow with the
number of pairs. Figures are worded here, so that they read as they do on the other pages.
"""

import json
from collections.abc import Mapping

from cutcard.league.scoring.standings import Standing
from cutcard.league.scoring.statistics import Estimate
from cutcard.publish.standings import StandingsView, place

from .numbers import Numbers, signed
from .results import Results


def player_script(
    results: Results, numbers: Numbers, row: Standing, gaps: Mapping[str, Estimate]
) -> str:
    """Other players go by their places in the standings' order."""
    who, record, order = results.who[row.id], results.records[row.id], results.order
    has_ties = row.low is not None and not (results.summary.contest or row.left_out)
    met = {order[id_]: each for id_, each in record.meetings.items() if id_ in order}
    player = {
        "page": who.page,
        "label": who.label,
        "order": order[row.id],
        "group": row.group,
        "figures": _figures(results.view, numbers, row),
        "tied": sorted(order[id_] for id_ in row.tied_with) if has_ties else None,
        "met": {n: [x.matches, x.ahead, x.behind] for n, x in sorted(met.items())},
        "gaps": {order[id_]: numbers.gap(each.mean) for id_, each in gaps.items()},
        "matches": [
            [seat.match, seat.seat, numbers.score(score), bool(seat.fault)]
            for seat, score in zip(record.rows, record.scores, strict=True)
        ],
    }
    return f"addPlayer({json.dumps(player, separators=(',', ':'))});\n"


def _figures(view: StandingsView, numbers: Numbers, row: Standing) -> list[tuple[str, str]]:
    """The same headings for every player."""
    standings = view.standings
    figures = {
        "Rank": "left out" if row.left_out else place(row),
        f"Score, in {numbers.unit}": numbers.standing(row.score) if row.matches else "none",
    }
    if not view.is_swiss:
        figures["95% interval"] = numbers.interval(row) or "too few deals"
    if view.shows_raw:
        figures[f"Raw {standings.points} a match"] = signed(row.raw)
    if standings.meetings:
        figures["Won, drawn, lost"] = f"{row.wins}\u2013{row.draws}\u2013{row.losses}"
    if standings.season:
        figures["Nights"] = str(row.nights)
    figures |= {"Matches": f"{row.matches:,}", "Expelled": f"{row.expelled:,}"}
    return list(figures.items())
