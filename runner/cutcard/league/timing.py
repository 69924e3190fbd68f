"""Estimate how long a match takes."""

import time
from dataclasses import replace

from cutcard.core.context import Context
from cutcard.match.play import play_match
from cutcard.match.spec import MatchSpec
from cutcard.programs.entry import Entry

from .league import League
from .runner import open_runner
from .workers.worker import take_a_core

_ROUNDS_TIMED = 200


def time_a_match(league: League) -> float | None:
    """Seconds that one match takes between built-in players. No submission is run."""
    if not league.game.builtins:
        return None
    name = next((e.builtin for e in league.others if e.builtin), next(iter(league.game.builtins)))
    setup = league.terms.setup
    rounds = min(setup.rounds, _ROUNDS_TIMED)
    with take_a_core(), open_runner(league, Context()) as runner:
        seats = (runner.prepare([Entry(name, builtin=name)])[name].entrant,) * setup.seats

        def seconds(length: int) -> float:
            terms = replace(league.terms, setup=replace(setup, rounds=length))
            spec, began = MatchSpec(terms, "timing", seats), time.perf_counter()
            play_match(spec, league.game, runner.sandbox, runner.snapshots)
            return time.perf_counter() - began

        start_up = min(seconds(1), seconds(1))
        return start_up + max(seconds(rounds) - start_up, 0) * setup.rounds / rounds
