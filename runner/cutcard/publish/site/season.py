"""Everyone's rank in every run of a season."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cutcard.league.scoring.standings import Standing
from cutcard.store.contest import Night

from .identities import Identity


class Career(NamedTuple):
    id: str
    ranks: list[int | None]  # oldest first, and None for a run that it missed
    now: Standing | None  # None if it has left


def careers(
    rows: Sequence[Standing], earlier: Sequence[Night], who: Mapping[str, Identity]
) -> list[Career]:
    """The present players in their order, and then those who have left."""

    def career(id_: str, now: Standing | None) -> Career:
        ranks = [night.ranks.get(id_) for night in earlier]
        return Career(id_, [*ranks, now.rank if now else None], now)

    gone = {id_ for night in earlier for id_ in night.ranks}.difference(row.id for row in rows)
    by_label = sorted(gone, key=lambda id_: who[id_].label)
    return [*(career(row.id, row) for row in rows), *(career(id_, None) for id_ in by_label)]
