"""Matches that are played here and now, and are not stored."""

from __future__ import annotations

import contextlib
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cutcard.core import Round
from cutcard.core.seats import Sitter
from cutcard.intake.entry import Entry
from cutcard.league.league import League
from cutcard.match.play import play_match
from cutcard.match.result import MatchResult
from cutcard.match.room import Overhear
from cutcard.match.spec import MatchSpec
from cutcard.runtimes.prepare import Prepared, Progress
from cutcard.sandbox.sandbox import Sandbox
from cutcard.workers.worker import take_a_core

from . import admission

_ROUNDS_TIMED = 200


@dataclass(frozen=True)
class Exhibition:
    league: League
    sandbox: Sandbox
    snapshots: Path
    warning: str | None

    def prepare(
        self, entries: Sequence[Entry], jobs: int = 1, progress: Progress = lambda *_: None
    ) -> dict[str, Prepared]:
        return admission.prepare(self.league, entries, self.snapshots, jobs, progress)

    def play(
        self,
        spec: MatchSpec,
        watch: Callable[[Round], None] | None = None,
        guests: Mapping[int, Sitter] | None = None,
        overhear: Overhear | None = None,
    ) -> MatchResult:
        game = self.league.game
        return play_match(spec, game, self.sandbox, self.snapshots, watch, guests, overhear)


@contextlib.contextmanager
def exhibition(league: League) -> Iterator[Exhibition]:
    with (
        tempfile.TemporaryDirectory(prefix="cutcard-") as snapshots,
        Sandbox(league.terms.confined) as sandbox,
    ):
        warning = admission.check_sandbox(league, sandbox, None)
        yield Exhibition(league, sandbox, Path(snapshots), warning)


def time_a_match(league: League) -> float | None:
    """Seconds that one match takes between built-in players. No submission is run."""
    if not league.game.builtins:
        return None
    name = next((e.builtin for e in league.others if e.builtin), next(iter(league.game.builtins)))
    setup = league.terms.setup
    rounds = min(setup.rounds, _ROUNDS_TIMED)
    with take_a_core(), exhibition(league) as venue:
        seats = (venue.prepare([Entry(name, builtin=name)])[name].entrant,) * setup.seats

        def seconds(length: int) -> float:
            terms = replace(league.terms, setup=replace(setup, rounds=length))
            began = time.perf_counter()
            venue.play(MatchSpec(terms, "timing", seats))
            return time.perf_counter() - began

        start_up = min(seconds(1), seconds(1))
        return start_up + max(seconds(rounds) - start_up, 0) * setup.rounds / rounds
