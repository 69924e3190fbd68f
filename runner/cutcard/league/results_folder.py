"""One command's hold on a results folder, and the deals that the folder keeps."""

from __future__ import annotations

import contextlib
import os
import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cutcard.core.context import Context
from cutcard.core.errors import ConfigError
from cutcard.core.notes import Note
from cutcard.programs.prepare import Prepared
from cutcard.store.folder import deals_were_shown
from cutcard.store.store import Store

from .league import League
from .plan import check_size, seeded
from .records import keep_standings
from .runner import Runner, open_runner
from .scoring.summary import summarise


@dataclass(frozen=True)
class ResultsFolder:
    store: Store
    runner: Runner
    entered: League  # with all its contestants, before a contest has chosen its seeds

    def prepare(self) -> dict[str, Prepared]:
        """The program of everyone who is to play."""
        return self.runner.prepare([*self.runner.league.contestants, *self.runner.league.others])

    @contextlib.contextmanager
    def deals(self, given: str | None = None, new: bool = False) -> Iterator[str]:
        """The seed. One that is drawn stays with the folder, and stands in for the file's.

        New deals replace the old only when the block ends well. Until then they are pending, so
        an interruption leaves the old ones standing, and the same command resumes the new ones.
        """
        written = self.runner.league.seed or ""
        drawn = self.store.history.seed(written, pending=new)
        if given is not None:
            seed = str(given)
        elif new or not written:
            seed = drawn.first(secrets.token_hex(16))
        else:
            seed = drawn.get() or written
        if deals_were_shown(self.store.folder, seed):
            wording = (
                "a report with replays was written for these very deals, so whoever has seen it "
                "knows the deals; add --new-deals"
            )
            self.runner.context.notes.add(Note.of("deals_shown", wording))
        yield seed
        if new:
            self.store.keep_pending_seed(written)


@contextlib.contextmanager
def results_folder(league: League, folder: Path, context: Context) -> Iterator[ResultsFolder]:
    entered, league = league, seeded(league, folder)
    check_size(league)
    for entry in () if league.practice else (*league.contestants, *league.others):
        if entry.path and folder.resolve().is_relative_to(os.path.realpath(entry.path)):
            raise ConfigError(f"the results would lie inside {entry.path}; give another --out")
    with open_runner(league, context, folder) as runner, Store(folder, create=True) as store:
        # The last run must join the season before this one replaces it.
        if store.has_league() and not store.season():
            with contextlib.suppress(ConfigError):
                keep_standings(store, summarise(store))
        yield ResultsFolder(store, runner, entered)
