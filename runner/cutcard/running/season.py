"""Keep each finished run's standings, so that the next can show who moved."""

from __future__ import annotations

from datetime import datetime

from cutcard.scoring.standings import rank
from cutcard.scoring.summary import Summary
from cutcard.store.contest import Night
from cutcard.store.store import Store


def keep_standings(store: Store, summary: Summary) -> None:
    if summary.complete:
        rows = rank(summary, with_ties=False).standings
        finished = datetime.now().astimezone().isoformat(timespec="seconds")
        ranks, scores = {row.id: row.rank for row in rows}, {row.id: row.score for row in rows}
        store.add_night(Night(summary.digest, finished, ranks, scores))
