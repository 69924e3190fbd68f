"""Commands that play the players whom you name: play, casino and compare."""

import json
import os
import secrets
from argparse import Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from cutcard.core import Round
from cutcard.core.text import ConfigError, amount, count, worded
from cutcard.league import compare as comparing
from cutcard.league.league import League
from cutcard.league.one_match import HUMAN, OneMatch, is_human, seated
from cutcard.league.runner import open_runner
from cutcard.league.scoring.built_in import Record
from cutcard.league.settings.document import read_flag
from cutcard.league.settings.entries import BUILTIN, entries_at, no_such_path
from cutcard.load import league_of, load_terms
from cutcard.programs.entry import Entry
from cutcard.programs.intake.files import files_of, main_file
from cutcard.publish.prints import Prints
from cutcard.publish.site.own_page import page_at, write_replays
from cutcard.publish.templating import render_lines
from cutcard.publish.transcript import Transcript, labels

from .console import Console, short_path, show
from .targets import is_league_file, players_in


def play(options: Namespace) -> None:
    settings = _settings(options)
    if is_league_file(options.game):
        if options.plugin:
            raise ConfigError("leave --plugin out, since a league file lists its own plugins")
        league = load_terms(options.game, settings)
    else:
        settings |= {"game": options.game, "plugins": options.plugin}
        league = league_of(settings, with_players=False)
    players = []
    for text in options.players:
        is_a_person = text == "human" and not os.path.exists(text)
        players += [HUMAN] if is_a_person else players_in(league, text)
    _play(seated(league, players, options.debug), options)


def casino(options: Namespace) -> None:
    league = league_of(_settings(options) | {"game": "blackjack"}, with_players=False)
    players = [entry for name in options.players for entry in _by_class(name, league)]
    _play(seated(league, players, debug=False), options)


def _by_class(name: str, league: League) -> list[Entry]:
    is_given = name.startswith(BUILTIN) or Path(name).is_file()
    if not is_given and (path := main_file(name, Path())):
        player = path.name if path.suffix == ".py" else path.stem
        return [Entry(path.stem, items=partial(files_of, path, Path()), path=path, player=player)]
    if is_given or Path(name).exists():
        return entries_at(name, league.game)
    raise no_such_path(f"{name}.py, {name}.java or {name}.class", Path(f"{name}.py"))


def _settings(options: Namespace) -> dict[str, Any]:
    rules = {}
    for flag in options.rule or []:
        key, equals, value = flag.partition("=")
        if not equals:
            raise ConfigError(f"--rule takes KEY=VALUE, not {flag}")
        rules[key] = read_flag(f"--rule {key}", value)
    given = {"rounds": options.rounds, "chips": options.chips, "rules": rules}
    return given | {"on_invalid_move": options.on_invalid_move}


def _play(league: League, options: Namespace) -> None:
    seed = secrets.token_hex(4) if options.seed is None else options.seed
    console = Console()
    # A spectator sees every card and every log, which a person in a seat must not.
    has_a_person = any(map(is_human, league.contestants))
    narrated = not options.quiet and not has_a_person
    if options.boards and has_a_person:
        raise ConfigError(worded("boards_for_a_person"))
    page = page_at(options.html, league.terms.setup)
    with open_runner(league, console.context()) as runner:
        match = OneMatch(runner, seed, partial(print, flush=True))
        transcript = Transcript(league.game, league.terms, match.ids, options.boards)

        prints, printed = Prints(), {}

        def watch(round: Round) -> None:
            now = prints.take(round)
            if options.html:
                printed[round.number] = now
            quiet = transcript.expulsions(round, options.quiet)
            show(transcript.round(round, now) if narrated else quiet)

        show(() if options.quiet else transcript.opening())
        result = match.play(watch, prints.overhear if narrated or options.html else None)
    show(() if options.quiet else [""])
    show(transcript.closing(result))
    if options.seed is None:
        console.note(f"To play this deal again, add --seed {seed}")
    if page:
        lead = f"It was played with --seed {seed}"
        write_replays(page, league, [("", result)], lead, console.notes, printed)
        console.note(f"The replay is in {short_path(page)}")


def compare(options: Namespace) -> int:
    league = _league(options.league)
    seed = options.seed or secrets.token_hex(4)  # not the league's, whose deals give marks
    page = page_at(options.html, league.terms.setup)
    pair = []
    for text in (options.first, options.second):
        if len(players := players_in(league, text)) != 1:
            raise ConfigError(f"{text} has {len(players)} players; give just one")
        pair += players
    with Console() as console:
        context = console.context(options.jobs)
        found = comparing.compare(
            league, pair, context, margin=options.margin, most_deals=options.max_deals, seed=seed
        )
        console.close()
        if options.format == "json":
            print(json.dumps(_as_json(found, league) | {"seed": seed}, indent=1))
        else:
            print(_in_words(found, league, options.margin), flush=True)
        if not options.seed:
            console.note(f"To play these deals again, add --seed {seed}")
        if page:
            _write_page(page, found, league, options.margin, console)
    return int(found.fault is not None)


def _league(target: str) -> League:
    if is_league_file(target):
        return load_terms(target)
    league = league_of({"game": target}, with_players=False)
    if league.game.measures_luck and league.scoring.in_points:
        return league_of({"game": target, "scoring": "luck_adjusted"}, with_players=False)
    return league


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
    write_replays(path, replace(league, terms=found.terms), matches, lead, console.notes, {})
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
