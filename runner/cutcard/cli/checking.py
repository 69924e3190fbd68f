"""The check command."""

from __future__ import annotations

import os
from argparse import Namespace
from dataclasses import replace

from cutcard.core.errors import ConfigError
from cutcard.intake.entry import Entry
from cutcard.league import check as checking
from cutcard.league.config import league_of, load_league
from cutcard.league.entries import entries_at
from cutcard.league.league import League
from cutcard.league.pool import usable_cores
from cutcard.report.check import render

from .console import Console


def check(options: Namespace) -> int:
    league, entries = _what_to_check(options.league, options.submission)
    entries = [replace(each, player=options.player or each.player) for each in entries]
    with Console() as console:
        jobs = options.jobs or usable_cores()
        verdicts = checking.check(league, entries, jobs, console.progress, console.warn)
    print(render(verdicts, league.terms.limits, league.game.cost_unit, options.format))
    return int(any(each.findings for each in verdicts))


def _what_to_check(target: str, submission: str | None) -> tuple[League, list[Entry]]:
    if not (os.path.isfile(target) or target.lower().endswith((".yaml", ".yml"))):
        if submission is None:
            raise ConfigError(f"give a league file, or a submission: cutcard check {target} my.zip")
        league = league_of({"game": target, "contestants": [submission]}, full_table=True)
        return league, list(league.contestants)
    league = load_league(target)
    entries = [each for each in league.contestants if each.ranked]
    if submission is None:
        return league, entries
    if not os.path.exists(submission) and (own := [e for e in entries if e.id == submission]):
        return league, own
    return league, entries_at(submission, league.game)
