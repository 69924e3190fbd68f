"""The scorings that come with cutcard, given through the same hook as a plugin's."""

import sys

from cutcard.core import hookimpl
from cutcard.plugins import Registry

from .means import LuckAdjusted, PerBet, Raw
from .scoring import Scoring
from .wins import Rating, Wins


@hookimpl
def cutcard_scorings() -> list[Scoring]:
    return [Raw(), LuckAdjusted(), PerBet(), Wins(), Rating()]


def scorings_in(registry: Registry) -> dict[str, Scoring]:
    return registry.collect("cutcard_scorings", [sys.modules[__name__]])
