"""The keys that decide how each match is played."""

from __future__ import annotations

import importlib.util
from dataclasses import fields
from pathlib import Path
from typing import Any

from cutcard.core import Game, Setup
from cutcard.core.errors import ConfigError
from cutcard.match.spec import Limits, Terms
from cutcard.plugins import Registry
from cutcard.programs.game_files import installed_handout
from cutcard.programs.local_plugins import read_plugin

from .entries import no_such_path
from .keys import read_dataclass, refuse_unknown
from .league_file import LeagueKeys
from .values import path_from


def read_plugins(keys: LeagueKeys, folder: Path) -> Registry:
    files = []
    for node in keys.node["plugins"].items if keys.plugins else ():
        text = node.plain()
        path = path_from(text, folder)
        try:
            files.append(read_plugin(path))
        except FileNotFoundError:
            node.complain(str(no_such_path(text, path)))
        except OSError as error:
            node.complain(f"cannot read {text}: {error.strerror}")
    try:
        registry = Registry(files)
        registry.games()
    except ConfigError as error:
        keys.node["plugins"].complain(str(error))
        return Registry()
    return registry


def read_game(keys: LeagueKeys, registry: Registry) -> tuple[Game | None, dict[str, Any]]:
    """The game as its rules make it, and those rules."""
    if not keys.game and keys.node.problems.found:  # the missing name has been reported already
        return None, {}
    try:
        game, node = registry.game(keys.game or ""), keys.node["rules"]
        rules = read_dataclass(node, game.Rules)
        refuse_unknown(node, rules, dict.fromkeys(("rounds", "chips", "seats"), "outside `rules:`"))
        return game.with_rules(rules), rules
    except ConfigError as error:
        keys.node["game"].complain(str(error))
        return None, {}


def check_setup(keys: LeagueKeys, game: Game, setup: Setup) -> None:
    rules = {field.name for field in fields(game.Rules)}
    try:
        for key, message in game.check(setup):
            (keys.node["rules"] if key in rules else keys.node)[key].complain(message)
    except Exception as error:
        keys.node["game"].complain(f"{game.name}'s own check failed: {error!r}")


def read_terms(
    keys: LeagueKeys, game: Game, rules: dict[str, Any], seats: int, registry: Registry
) -> Terms:
    chips = game.default_chips if keys.chips is None else keys.chips
    setup = Setup(seats, keys.rounds or game.default_rounds, chips, rules)
    check_setup(keys, game, setup)
    limits = dict(keys.limits)
    limits["match"] = keys.limits.match or Limits.default_match(setup.rounds)
    return Terms(
        game=game.name,
        version=game.version,
        handout=installed_handout(game),
        setup=setup,
        limits=Limits(**limits),
        substitute=keys.on_invalid_move == "substitute",
        confined=keys.sandbox != "off",
        plugins=tuple(registry.files),
        preload=tuple(filter(_is_installed, dict.fromkeys(keys.preload))),
        on_timeout=keys.on_timeout,
        on_exception=keys.on_exception,
        max_substitutions=keys.max_substitutions,
    )


def check_preload(keys: LeagueKeys) -> None:
    node = keys.node["preload"]
    for name in filter(None, keys.preload):
        if name.partition(".")[0] == "cutcard":
            node.complain("cutcard itself would show players the built-in strategies")
        # In a kit, a student need install only what the player uses.
        elif not _is_installed(name) and not keys.practice:
            node.complain(f"{name} is not installed; give the name that `import` takes")


def _is_installed(name: str) -> bool:
    try:
        return all(map(str.isidentifier, name.split("."))) and bool(importlib.util.find_spec(name))
    except ImportError:  # of the package that holds it
        return False
