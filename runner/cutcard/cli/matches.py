"""Commands for one match: play and casino."""

import os
import secrets
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

from cutcard.core import Round
from cutcard.core.errors import ConfigError
from cutcard.league.league import League
from cutcard.league.one_match import HUMAN, OneMatch, is_human, seated
from cutcard.league.runner import open_runner
from cutcard.league.settings.document import read_flag
from cutcard.league.settings.entries import BUILTIN, entries_at, no_such_path
from cutcard.load import league_of, load_terms
from cutcard.programs.entry import Entry
from cutcard.programs.intake.files import files_of, main_file
from cutcard.publish.site.own_page import check_page, write_replays
from cutcard.publish.transcript import Transcript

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
    if name.startswith(BUILTIN) or Path(name).is_file():
        return entries_at(name, league.game)
    if path := main_file(name, Path()):
        player = path.name if path.suffix == ".py" else path.stem
        return [Entry(path.stem, items=partial(files_of, path, Path()), path=path, player=player)]
    if Path(name).exists():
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
        raise ConfigError(
            "--boards could show you what your seat must not see; with `human`, use --html"
        )
    if options.html:
        check_page(options.html, league.terms.setup)
    with open_runner(league, console.context()) as runner:
        match = OneMatch(runner, seed, partial(print, flush=True))
        transcript = Transcript(league.game, league.terms, match.ids, options.boards)

        def watch(round: Round) -> None:
            show(
                transcript.round(round) if narrated else transcript.expulsions(round, options.quiet)
            )

        show(() if options.quiet else transcript.opening())
        result = match.play(watch, transcript.overhear if narrated else None)
    show(() if options.quiet else [""])
    show(transcript.closing(result))
    if options.seed is None:
        console.note(f"To play this deal again, add --seed {seed}")
    if options.html:
        lead = f"It was played with --seed {seed}"
        write_replays(options.html, league.game, league.terms, [("", result)], lead, console.notes)
        console.note(f"The replay is in {short_path(options.html)}")
