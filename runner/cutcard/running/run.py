"""Run a league, or resume it."""

from __future__ import annotations

import os
from collections.abc import Collection
from pathlib import Path

from cutcard.core.errors import ConfigError
from cutcard.league.league import League
from cutcard.runtimes.prepare import Progress
from cutcard.scoring.standings import Standings, rank
from cutcard.store.folder import MARKS

from .results_folder import results_folder
from .stages import play_stages
from .venue import Crew, Warn


def run_league(
    league: League,
    out: str | os.PathLike[str] | None = None,
    *,
    jobs: int | None = None,
    seed: str | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
    warn: Warn | None = None,
    again: Collection[str] = (),
    new_deals: bool = False,
) -> Standings:
    """Play whichever of the league's matches `out` does not already hold."""
    crew = Crew(jobs, progress or Crew.progress, warn or Crew.warn, cluster)
    folder = league.results_folder if out is None else Path(out)
    if new_deals and seed is not None:
        raise ConfigError("--new-deals draws a seed, so --seed cannot go with it")
    if new_deals and (folder / MARKS).exists():
        raise ConfigError(
            f"{folder} holds marks, which rest on its deals; use `cutcard grade --new-deals`, "
            "or give another --out"
        )
    with results_folder(league, folder, crew) as results, results.deals(seed, new_deals) as dealt:
        return rank(play_stages(results, dealt, again=again))
