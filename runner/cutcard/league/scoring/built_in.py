"""The scorings that come with cutcard, given through the same hook as a plugin's."""

import sys

from cutcard.core import hookimpl
from cutcard.plugins import Registry, pick
from cutcard.store.records import LeagueRecord

from .means import LuckAdjusted, PerBet, Raw
from .scoring import Scoring
from .wins import Rating, Wins


@hookimpl
def cutcard_scorings() -> list[Scoring]:
    return [Raw(), LuckAdjusted(), PerBet(), Wins(), Rating()]


def scorings_in(registry: Registry) -> dict[str, Scoring]:
    return registry.collect("cutcard_scorings", [sys.modules[__name__]])


def scoring_of(league: LeagueRecord) -> Scoring:
    """A stored league's scoring. Its plugins are run only if the scoring comes from one."""
    known = scorings_in(Registry())
    if league.scoring not in known:
        known = scorings_in(Registry(league.terms.plugins, stored=True))
    scoring: Scoring = pick(league.scoring, known, "scoring")
    return scoring.with_keys(league.scoring_keys)
