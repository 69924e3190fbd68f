"""The templates, with the filters and names that all of them may use."""

from __future__ import annotations

from pathlib import Path

import jinja2

from cutcard import __version__
from cutcard.core.faults import FaultKind
from cutcard.core.text import amount, count
from cutcard.league.scoring.scoring import Scoring
from cutcard.league.scoring.standings import Standings
from cutcard.publish.faults import RULES, when
from cutcard.publish.standings import (
    has_moves,
    has_points,
    interval,
    met,
    movement,
    place,
    places_gained,
    season_notes,
    shows_meetings,
    shows_raw,
    tied_ranks,
)
from cutcard.sandbox.guards import GUARDS

from . import charts
from .wording import Numbers, minus

STATIC = Path(__file__).with_name("static")


def environment(standings: Standings, scoring: Scoring) -> jinja2.Environment:
    """`scoring` is the league's, which a Swiss contest's standings do not show."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader([Path(__file__).with_name("templates"), STATIC]),
        autoescape=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    shown, numbers = standings.scored_by, Numbers(standings, scoring)
    templates.filters.update(
        amount=amount,
        count=count,
        met=met,
        movement=movement,
        place=place,
        places_gained=places_gained,
        tick=lambda x: minus(f"{x:z,.10g}"),
        interval=lambda row: minus(interval(row, shown)),
        signed=numbers.signed,
        standing=numbers.standing,
        score=numbers.score,
        lead=numbers.lead,
        gap=numbers.gap,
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
        unit=numbers.unit,
        match_unit=numbers.match_unit,
        is_swiss=has_points(standings),
        is_knockout=bool(standings.contest and standings.contest.is_knockout),
        shows_meetings=shows_meetings(standings),
        points=standings.points,
    )
    return templates
