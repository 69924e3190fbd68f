"""Commands for getting started: init, schema, games and doctor."""

import dataclasses
import json
import shlex
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cutcard.core import Game
from cutcard.core.errors import ConfigError
from cutcard.core.notes import Note
from cutcard.games import openspiel
from cutcard.match.spec import Limits
from cutcard.plugins import Registry, plain_name
from cutcard.programs.intake.files import Files
from cutcard.publish import samples
from cutcard.publish.schema import league_schema
from cutcard.publish.tables import Column, layout
from cutcard.sandbox.guards import GUARDS, HOW_TO_GET_ONE, missing
from cutcard.sandbox.sandbox import Sandbox

from .console import Console


def init(options: Namespace) -> None:
    files, folder = _sample_named(options.game), Path(options.folder)
    samples.write_sample(files, folder)
    league = folder / samples.LEAGUE
    steps: dict[str, list[object]] = {"play the league": ["cutcard", "run", league]}
    if b"grading:" in files[samples.LEAGUE]:
        flags = ["--gradebook", folder / samples.GRADEBOOK] if samples.GRADEBOOK in files else []
        steps["write marks and feedback"] = ["cutcard", "grade", league, *flags]
    steps["make the students' kit"] = ["cutcard", "kit", league, folder / "kit"]
    if samples.TEST in files:
        steps["test the game after you change it"] = ["pytest", folder / samples.TEST]
    print(f"Made {league} and the files that it needs. Next:")
    for purpose, command in steps.items():
        print(f"\nTo {purpose}:\n  {shlex.join(map(str, command))}")


def _sample_named(name: str) -> Files:
    """An installed game comes before a template of the same name."""
    registry = Registry()
    games = registry.games()
    if ":" in name or plain_name(name) in map(plain_name, games):
        return samples.sample_league(registry.game(name).with_rules({}))
    for known, template in samples.TEMPLATES.items():
        if plain_name(known) == plain_name(name):
            return template.files()
    choices = {known: template.summary for known, template in samples.TEMPLATES.items()}
    choices |= {known: game.summary for known, game in games.items()}
    choices[f"{openspiel.FAMILY}:NAME"] = "one of those that `cutcard games openspiel` lists"
    lines = "".join(f"\n  {known:15} {summary}" for known, summary in choices.items())
    raise ConfigError(f"there is no template or game called {name}. Choose from:{lines}")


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
            if (title, cell) != ("chips", "0"):
                print(f"  {title:18}{cell}")
    if options.game is None:
        print("To list over a hundred more games, run: cutcard games openspiel")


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
        wording = "a league with the default limits would be refused: {why}"
        Console().notes.add(Note.of("low_ulimits", wording, why=low))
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
            print(f"Until then, a league is refused for want of the sandbox.\n{HOW_TO_GET_ONE}")
        elif not low:
            print("Every guard holds, so `sandbox: required` will run here.")
