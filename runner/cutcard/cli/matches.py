"""Commands for one match: play and casino."""

from __future__ import annotations

import secrets
import textwrap
from argparse import Namespace
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from cutcard.core import Round
from cutcard.core.errors import ConfigError
from cutcard.core.text import count, printable
from cutcard.intake.casino import files_of, main_file
from cutcard.intake.files import id_from_name
from cutcard.league.config import league_of
from cutcard.league.entries import BUILTIN, no_such_path
from cutcard.league.league import League
from cutcard.match.result import MatchResult
from cutcard.report.transcript import Transcript, labels
from cutcard.running.exhibition import exhibition
from cutcard.running.plan import Plan
from cutcard.settings import document
from cutcard.settings.document import Node, Problems

from .console import Console, show

_LOG_LINES = 20


def play(options: Namespace) -> None:
    players = [_listed(text) for text in options.players]
    _play(league_of(_settings(options, options.game, players, options.plugin)), options)


def casino(options: Namespace) -> None:
    players = [
        _listed(name) if name.startswith(BUILTIN) or Path(name).is_file() else _by_class(name)
        for name in options.players
    ]
    league = league_of(_settings(options, "blackjack", players, None))
    entries = [
        replace(each, items=partial(files_of, each.path, Path()))
        if each.player and each.path
        else each
        for each in league.contestants
    ]
    _play(replace(league, contestants=tuple(entries)), options)


def _listed(text: str) -> dict[str, str]:
    if any(letter in text for letter in "*?[") and not Path(text).exists():
        return {"path": text}
    name = text.removeprefix(BUILTIN) if text.startswith(BUILTIN) else Path(text).resolve().name
    return {"id": id_from_name(name, Path(text).is_dir()), "path": text}


def _by_class(name: str) -> dict[str, str]:
    if path := main_file(name, Path()):
        return {
            "id": path.stem,
            "path": str(path),
            "player": path.name if path.suffix == ".py" else path.stem,
        }
    if Path(name).exists():
        return _listed(name)
    raise no_such_path(f"{name}.py, {name}.java or {name}.class", Path(f"{name}.py"))


def _settings(
    options: Namespace, game: str, players: list[dict[str, str]], plugins: list[str] | None
) -> dict[str, Any]:
    uses: Counter[str] = Counter()
    for player in players:  # one player may take several seats
        if id_ := player.get("id"):
            uses[id_] += 1
            player["id"] = f"{id_}-{uses[id_]}" if uses[id_] > 1 else id_
    return {
        "game": game,
        "plugins": plugins,
        "rounds": options.rounds,
        "chips": options.chips,
        "rules": _read_rules(options.rule),
        "on_invalid_move": options.on_invalid_move,
        "rotation": "none",
        "contestants": players,
    }


def _read_rules(flags: list[str] | None) -> dict[str, Node]:
    rules = {}
    for flag in flags or []:
        key, equals, value = flag.partition("=")
        if not equals:
            raise ConfigError(f"--rule takes KEY=VALUE, not {flag}")
        rules[key] = Node.of(value)
        if value.lstrip().startswith(("[", "{", '"', "'")):  # as a league file would write it
            problems = Problems(f"--rule {key}")
            rules[key] = document.parse(value.encode(errors="replace"), problems)
            if problems.found:
                raise problems.error()
    return rules


def _play(league: League, options: Namespace) -> None:
    seats = league.terms.setup.seats
    if len(league.contestants) > seats:
        raise ConfigError(
            f"{league.game.name} has {count(seats, 'seat')}, not {len(league.contestants)}; "
            "`cutcard run` plays a league"
        )
    seed = secrets.token_hex(4) if options.seed is None else options.seed
    console = Console()
    with exhibition(league) as venue:
        console.warn_all([venue.warning])
        prepared = venue.prepare([*league.contestants, *league.others])
        entrants = {id_: each.entrant for id_, each in prepared.items()}
        plan = Plan(league, seed, entrants)
        spec = plan.spec(next(plan.fixtures()))
        transcript = Transcript(league.game, league.terms, [seat.id for seat in spec.seats])

        def watch(round: Round) -> None:
            show(transcript.expulsions(round) if options.quiet else transcript.round(round))

        show(() if options.quiet else transcript.opening())
        result = venue.play(spec, watch)
    if not options.quiet:
        _show_logs(result)
        print()
    show(transcript.closing(result))
    if options.seed is None:
        console.note(f"To get these cards again, add --seed {seed}")


def _show_logs(result: MatchResult) -> None:
    names = labels([seat.player for seat in result.seats])
    for number, seat in enumerate(result.seats, 1):
        lines = printable(seat.log).splitlines()
        if lines:
            part = f", of which the last {_LOG_LINES}" if len(lines) > _LOG_LINES else ""
            print(f"\n{names[number]} printed {count(len(lines), 'line')}{part}:")
            print(textwrap.indent("\n".join(lines[-_LOG_LINES:]), "  | "))
