"""The command that says which of two players is better."""

import json
import secrets
from argparse import Namespace
from pathlib import Path
from typing import Any

from cutcard.core.errors import ConfigError
from cutcard.core.text import amount, count
from cutcard.league import compare as comparing
from cutcard.league.league import League
from cutcard.league.scoring.wins import Record
from cutcard.load import league_of, load_terms
from cutcard.programs.entry import Entry
from cutcard.publish.site.own_page import check_page, write_replays
from cutcard.publish.templating import render_lines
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
            print(_in_words(found, league, options.margin), flush=True)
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
    lead = _in_words(found, league, margin).partition("\n")[0].rstrip(".:") + "."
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


def _in_words(found: comparing.Comparison, league: League, margin: float) -> str:
    """Whoever leads is named first."""
    (first, second), lead, interval = found.ids, found.difference.mean, found.difference.interval()
    if interval and lead < 0:
        first, second, lead, interval = second, first, -lead, (-interval[1], -interval[0])
    unit = found.scoring.unit(league.game.unit)
    values = {"first": first, "second": second, "lead": lead, "interval": interval}
    return render_lines("compare.txt", found=found, unit=unit, margin=margin, **values)
