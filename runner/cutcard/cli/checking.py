"""The check command."""

from __future__ import annotations

import os
import textwrap
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from cutcard.core.errors import ConfigError
from cutcard.grading.appeal import rehearse
from cutcard.intake.entry import Entry
from cutcard.league.config import league_of, load_league, load_terms
from cutcard.league.entries import BUILTIN, entries_at
from cutcard.league.league import League
from cutcard.report.check import render
from cutcard.running import check as checking
from cutcard.workers.pool import usable_cores

from .console import Console


def check(options: Namespace) -> int:
    league, entries = _what_to_check(options.league, options.submission)
    entries = [replace(each, player=options.player or each.player) for each in entries]
    league = replace(league, zip_password=options.zip_password or league.zip_password)
    if options.appeal:
        if options.format != "table":
            raise ConfigError("--appeal takes no --format")
        return _check_appeal(league, entries, Path(options.appeal))
    with Console() as console:
        jobs = options.jobs or usable_cores()
        verdicts = checking.check(league, entries, jobs, console.progress, console.warn)
    print(render(verdicts, league.terms.limits, league.game.cost_unit, options.format))
    return int(any(each.findings for each in verdicts))


def _what_to_check(target: str, submission: str | None) -> tuple[League, list[Entry]]:
    is_file = os.path.isfile(target) or target.lower().endswith((".yaml", ".yml"))
    if submission and (not is_file or os.path.exists(submission) or submission.startswith(BUILTIN)):
        league = load_terms(target) if is_file else league_of({"game": target}, with_players=False)
        return league, entries_at(submission, league.game)
    if not is_file:
        raise ConfigError(f"give a league file, or a submission: cutcard check {target} my.zip")
    league = load_league(target)
    entries = [each for each in league.contestants if each.ranked and submission in (None, each.id)]
    return league, entries or entries_at(str(submission), league.game)


def _check_appeal(league: League, entries: list[Entry], path: Path) -> int:
    if len(entries) != 1:
        raise ConfigError("--appeal needs one submission")
    fault = rehearse(league, entries[0], path).fault
    if fault is None:
        print("Given the same messages, this player made no fault.")
        return 0
    print(f"Given the same messages, it made a fault in round {fault.round} ({fault.kind}):")
    print(textwrap.indent(fault.detail, "    "))
    return 1
