"""Commands for getting started: init, schema, games and doctor."""

from __future__ import annotations

import dataclasses
import json
import shlex
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cutcard.core import Game
from cutcard.core.errors import ConfigError
from cutcard.games import openspiel
from cutcard.league.samples import write_starter_league
from cutcard.league.schema import league_schema
from cutcard.match.spec import Limits
from cutcard.plugins import Registry, plain_name
from cutcard.report.tables import Column, layout
from cutcard.sandbox.guards import GUARDS, missing
from cutcard.sandbox.sandbox import Sandbox

from .console import Console


def init(options: Namespace) -> None:
    game = Registry().game(options.game).with_rules({})
    league = write_starter_league(game, Path(options.folder))
    print(f"Made {league} and its players. Next:\n  cutcard run {shlex.quote(str(league))}")


def schema(options: Namespace) -> None:
    print(league_schema())


def games(options: Namespace) -> None:
    described = [_describe(game) for game in _games_named(options.game)]
    if options.format == "json":
        print(json.dumps({"games": described}, indent=1, default=str))
        return
    header = ["game", "summary", "seats", "rounds", "chips", "built-in players", "rules"]
    rows = [
        [
            game["name"],
            game["summary"],
            " to ".join(map(str, sorted({game["min_seats"], game["max_seats"]}))),
            str(game["rounds"]),
            str(game["chips"]),
            ", ".join(game["builtins"]),
            ", ".join(f"{k}: {json.dumps(v, default=str)}" for k, v in game["rules"].items()),
        ]
        for game in described
    ]
    if options.format != "table":
        print(layout([*map(Column, header)], rows, options.format))
        return
    for name, summary, *cells in rows:
        print(f"{name}: {summary}")
        for title, cell in zip(header[2:], cells, strict=True):
            print(f"  {title:18}{cell}")
    if options.game is None:
        print("For over a hundred more: cutcard games openspiel")


def _games_named(name: str | None) -> Iterator[Game]:
    if name is None:
        yield from Registry().games().values()
    elif plain_name(name) != openspiel.FAMILY:
        yield Registry().game(name).with_rules({})
    else:
        for each in openspiel.names():
            try:
                yield openspiel.find(each).with_rules({})
            except ConfigError as error:
                Console().note(str(error))


def _describe(game: Game) -> dict[str, Any]:
    return {
        "name": game.name,
        "summary": game.summary,
        "min_seats": game.min_seats,
        "max_seats": game.max_seats,
        "rounds": game.default_rounds,
        "chips": game.default_chips,
        "builtins": list(game.builtins),
        "rules": dataclasses.asdict(game.Rules()),
    }


def doctor(options: Namespace) -> None:
    with Sandbox() as sandbox:
        layers, held = sandbox.layers, sandbox.guards
        low = sandbox.ulimits_below(Limits().caps, Limits.start + Limits.match)
    if low:
        Console().warn(f"a league with the default limits would be refused: {low}")
    if options.format == "json":
        print(json.dumps({"layers": layers, "guards": {name: name in held for name in GUARDS}}))
        return
    rows = [[name, "yes" if name in held else "NO", g.promise] for name, g in GUARDS.items()]
    print(layout([*map(Column, ["Guard", "Holds", "A player cannot"])], rows, options.format))
    if options.format == "table":
        print(f"\nIn use: {', '.join(layers)}.")
        remedies: dict[str, list[str]] = {}
        for name in missing(held):
            remedies.setdefault(GUARDS[name].remedy, []).append(name)
        for remedy, names in remedies.items():
            print(f"For {', '.join(names)}: {remedy}")
        if remedies:
            print("Until then, run only code that you trust, or run in a Linux virtual machine.")
        elif not low:
            print("Every guard holds, so `sandbox: required` will run here.")
