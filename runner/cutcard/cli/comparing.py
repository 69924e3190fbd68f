"""The command that says which of two players is better."""

from __future__ import annotations

import json
import secrets
import textwrap
from argparse import Namespace
from pathlib import Path
from typing import Any

from cutcard.core.errors import ConfigError
from cutcard.core.text import amount, count, printable
from cutcard.league import compare as comparing
from cutcard.league.league import League
from cutcard.league.scoring.meetings import Record
from cutcard.load import league_of, load_terms
from cutcard.programs.entry import Entry
from cutcard.publish.faults import when
from cutcard.publish.site.own_page import check_page, write_replays
from cutcard.publish.transcript import labels

from .console import Console, short_path
from .targets import is_league_file, players_in


def compare(options: Namespace) -> int:
    league = _league(options.league)
    seed = options.seed or secrets.token_hex(4)  # not the league's, whose deals give marks
    if options.html:
        check_page(options.html, league.terms.setup)
    with Console() as console:
        found = comparing.compare(
            league,
            [_one_player(league, text) for text in (options.first, options.second)],
            console.context(options.jobs),
            margin=options.margin,
            most_deals=options.max_deals,
            seed=seed,
        )
        console.close()
        if options.format == "json":
            print(json.dumps(_as_json(found, league) | {"seed": seed}, indent=1))
        else:
            print(printable(_sentence(found, league, options.margin)), flush=True)
            if found.record and any(found.record):
                record = "won {:,}, drew {:,} and lost {:,}".format(*found.record)
                print(printable(f"{found.ids[0]} {record}."), flush=True)
        if not options.seed:
            console.note(f"To play these deals again, add --seed {seed}")
        if options.html:
            _write_page(options.html, found, league, options.margin, console)
    return int(found.fault is not None)


def _league(target: str) -> League:
    if is_league_file(target):
        return load_terms(target)
    league = league_of({"game": target}, with_players=False)
    if league.game.measures_luck and league.scoring.in_points:
        return league_of({"game": target, "scoring": "luck_adjusted"}, with_players=False)
    return league


def _one_player(league: League, text: str) -> Entry:
    found = players_in(league, text)
    if len(found) != 1:
        raise ConfigError(f"{text} has {len(found)} players; give just one")
    return found[0]


def _write_page(
    path: Path, found: comparing.Comparison, league: League, margin: float, console: Console
) -> None:
    matches = []
    for deal, result in found.kept:
        names = labels([seat.player for seat in result.seats]).values()
        seats = zip(names, result.seats, strict=True)
        scores = ", ".join(f"{name} {amount(seat.score, sign=True)}" for name, seat in seats)
        matches.append((f"Deal {deal}: {scores}", result))
    lead = _sentence(found, league, margin).partition(":\n")[0].rstrip(".") + "."
    if len(matches) < found.played:
        lead += f" This page has {len(matches)} of the {count(found.played, 'match')}."
    write_replays(path, league.game, found.terms, matches, lead, console.notes)
    console.note(f"The replays are in {short_path(path)}")


def _as_json(found: comparing.Comparison, league: League) -> dict[str, Any]:
    low, high = found.difference.interval() or (None, None)
    fault = None
    if found.fault:
        player, own = found.fault
        fault = {"player": player, "kind": str(own.kind), "round": own.round, "detail": own.detail}
    return {
        "verdict": found.verdict,
        "difference": found.difference.mean,
        "low": low,
        "high": high,
        "deals": found.difference.deals,
        "unit": found.scoring.unit(league.game.unit),
        "fault": fault,
        **(found.record._asdict() if found.record else dict.fromkeys(Record._fields)),
    }


def _sentence(found: comparing.Comparison, league: League, margin: float) -> str:
    (first, second), difference = found.ids, found.difference
    if found.fault:
        player, fault = found.fault
        return (
            f"No verdict: {player} made a fault ({fault.kind}) in deal {difference.deals + 1}, "
            f"{when(fault)}:\n{textwrap.indent(fault.detail, '    ')}"
        )
    deals, interval = count(difference.deals, "deal"), difference.interval()
    if interval is None:
        return f"After {deals}, it is too early to say which is better."
    lead, (low, high) = difference.mean, interval
    if lead < 0:
        first, second, lead, low, high = second, first, -lead, -high, -low
    show, unit = found.scoring.show, found.scoring.unit(league.game.unit)
    by = f"by {show(lead)} {unit} (95% interval {show(low, True)} to {show(high, True)})"
    if found.verdict == "same":
        within = f"{first} and {second} are within {margin:g} of each other"
        return f"{within}: after {deals}, {first} leads {by}."
    if found.verdict == "unsettled":
        return f"It is not settled after {deals}: {first} leads {second} {by}."
    return f"{first} is better than {second}, {by}, after {deals}."
