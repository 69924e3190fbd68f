"""Differences between players who had the same deals, as in a gauntlet, but never met."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from cutcard.scoring.summary import Summary

_MOST = 200  # of those nearest in rank


class Gap(NamedTuple):
    lead: float
    margin: float | None

    @property
    def is_clear(self) -> bool:
        return self.margin is not None and abs(self.lead) > self.margin + 1e-9


def gaps(summary: Summary, id_: str, order: Sequence[str]) -> dict[str, Gap]:
    start = max(min(order.index(id_) - _MOST // 2, len(order) - _MOST), 0)
    found = {}
    for other in order[start : start + _MOST]:
        if other != id_ and summary.tallies[other].matches and summary.tallies[id_].matches:
            difference = summary.scores[id_].minus(summary.scores[other])
            found[other] = Gap(difference.mean, difference.margin)
    return found
