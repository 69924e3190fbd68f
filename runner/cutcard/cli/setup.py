"""Commands for getting started: init, schema, games and doctor."""

import dataclasses
import json
import shlex
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cutcard.core import Game
from cutcard.core.text import ConfigError, Note
from cutcard.course.grouping import gathered
from cutcard.games import openspiel
from cutcard.match.spec import Limits
from cutcard.plugins import Registry, plain_name
from cutcard.programs.intake.files import Files
from cutcard.publish import samples
from cutcard.publish.tables import layout
from cutcard.publish.templating import render, render_lines
from cutcard.sandbox.guards import GUARDS, HOW_TO_GET_ONE, missing
from cutcard.sandbox.sandbox import Sandbox

from .console import Console


def init(options: Namespace) -> None:
    files, folder = _sample_named(options.game), Path(options.folder)
    samples.write_sample(files, folder)
    paths = {name: shlex.quote(str(folder / name)) for name in (*files, "kit")}
    league, is_marked = folder / samples.LEAGUE, b"grading:" in files[samples.LEAGUE]
    print(render_lines("init.txt", league=league, paths=paths, is_marked=is_marked))


def _sample_named(name: str) -> Files:
    """An installed game comes before a template of the same name."""
    registry = Registry()
    games = registry.games()
    if ":" in name or plain_name(name) in map(plain_name, games):
        return samples.sample_league(registry.game(name).with_rules({}))
    for known, (folder, _) in samples.TEMPLATES.items():
        if plain_name(known) == plain_name(name):
            return samples.read_sample(folder)
    values = {"name": name, "templates": samples.TEMPLATES, "games": games}
    raise ConfigError(render_lines("no_sample.txt", **values))


def schema(options: Namespace) -> None:
    print(samples.league_schema())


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
    if options.format == "table":
        print(render("games.txt", header=header, rows=rows, is_all=options.game is None), end="")
    else:
        print(layout(header, rows, options.format))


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
        Console().notes.add(Note.of("low_ulimits", why=low))
    if options.format == "json":
        print(json.dumps({"layers": layers, "guards": {name: name in held for name in GUARDS}}))
        return
    rows = [[name, "yes" if name in held else "NO", g.promise] for name, g in GUARDS.items()]
    print(layout(["Guard", "Holds", "A player cannot"], rows, options.format))
    if options.format == "table":
        remedies = gathered((GUARDS[name].remedy, name) for name in missing(held))
        advice = {"remedies": remedies, "how": HOW_TO_GET_ONE}
        print(render_lines("doctor.txt", layers=layers, low=low, **advice))
