"""The templates, with the filters and names that all of them may use."""

from __future__ import annotations

from pathlib import Path

import jinja2

from cutcard import __version__
from cutcard.core.faults import FaultKind
from cutcard.core.text import amount, count
from cutcard.sandbox.guards import GUARDS
from cutcard.scoring import Scoring
from cutcard.scoring.standings import Standings
from cutcard.scoring.wins import Wins

from ..faults import RULES, when
from ..standings import has_moves, interval, movement, season_notes, shows_raw, tied_ranks
from . import charts

STATIC = Path(__file__).with_name("static")


def environment(standings: Standings, scoring: Scoring) -> jinja2.Environment:
    """`scoring` is the league's, which a Swiss contest's standings do not show."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader([Path(__file__).with_name("templates"), STATIC]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    shown = standings.scored_by
    of_a_match = Wins() if scoring.pairwise else scoring  # a rating is made of wins
    templates.filters.update(
        amount=amount,
        count=count,
        movement=movement,
        tick=lambda x: _minus(f"{x:z,.10g}"),
        signed=lambda x: _minus(f"{x:+z,.2f}"),
        interval=lambda row: interval(row, shown),
        standing=lambda x: _minus(shown.show(x, sign=shown.bounds[0] < 0)),
        score=lambda x: _minus(of_a_match.show(x, sign=of_a_match.bounds[0] < 0)),
        lead=lambda x: _minus(of_a_match.show(x, sign=True)),
        gap=lambda x: _minus(scoring.show(x, sign=True)),
    )
    templates.globals.update(
        charts=charts,
        guards=GUARDS,
        rule=lambda kind: RULES[FaultKind(kind)],
        when=when,
        version=__version__,
        league=standings.name,
        game=standings.game,
        standings=standings,
        ties=tied_ranks(standings),
        adjusted=shows_raw(standings),
        season_notes=list(season_notes(standings)),
        are_apart=any(row.group > 1 for row in standings.standings),
        moved=has_moves(standings),
        meaning=shown.meaning(standings.points),
        match_unit=of_a_match.unit(standings.points),
        points=standings.points,
    )
    return templates


def _minus(number: str) -> str:
    return number.replace("-", "\u2212")
