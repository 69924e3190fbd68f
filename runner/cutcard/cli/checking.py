"""The check command."""

import os
import textwrap
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from cutcard.core.text import ConfigError, RunnerError, listing, worded
from cutcard.league import check as checking
from cutcard.league.league import League
from cutcard.league.settings.entries import BUILTIN
from cutcard.load import league_of, load_league, load_terms
from cutcard.programs.entry import Entry
from cutcard.publish.appeal import rehearse
from cutcard.publish.check import render
from cutcard.publish.rulings import when

from .console import Console
from .targets import is_league_file, players_in


def check(options: Namespace) -> int:
    league, entries = _what_to_check(options.league, options.submission, bool(options.appeal))
    entries = [replace(each, player=options.player or each.player) for each in entries]
    league = replace(league, zip_password=options.zip_password or league.zip_password)
    if options.appeal:
        if options.format != "table" or options.cluster:
            raise ConfigError("--appeal cannot be used with --format or --cluster")
        return _check_appeal(league, entries, Path(options.appeal))
    with Console() as console:
        context = console.context(options.jobs, options.cluster)
        verdicts = checking.check(league, entries, context)
    print(render(verdicts, league, options.format))
    if failures := {each.id: each.failure for each in verdicts if each.failure}:
        first, *_ = failures.values()
        raise RunnerError(f"{listing(failures)} could not be checked: {first}")
    return int(any(each.findings for each in verdicts))


def _what_to_check(target: str, submission: str | None, appeal: bool) -> tuple[League, list[Entry]]:
    if is_league_file(target):
        is_given = submission and (os.path.exists(submission) or submission.startswith(BUILTIN))
        try:
            league = load_league(target)
        except ConfigError:
            if not (is_given or appeal):
                raise
            league = load_terms(target)  # nothing need have been handed in yet
    elif submission or appeal:
        # An appeal is for a student to try their own player with, on any machine.
        sandbox = "best_effort" if appeal else None
        league = league_of({"game": target, "sandbox": sandbox}, with_players=False)
    else:
        raise ConfigError(worded("nothing_to_check", game=target))
    if submission is None:
        return league, [] if appeal else [each for each in league.contestants if each.ranked]
    return league, players_in(league, submission)


def _check_appeal(league: League, entries: list[Entry], path: Path) -> int:
    if len(entries) > 1:
        raise ConfigError("--appeal takes one submission")
    fault = rehearse(league, entries[0] if entries else None, path).fault
    outcome = f"a fault {when(fault)} ({fault.kind}):" if fault else "no fault."
    print(f"The player was asked and told the same things again, and made {outcome}")
    if fault:
        print(textwrap.indent(fault.detail, "    "))
    return int(fault is not None)
