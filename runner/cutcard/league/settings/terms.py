"""The keys that decide how each match is played."""

from __future__ import annotations

import importlib.util
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from cutcard.core import Game, Setup
from cutcard.core.errors import ConfigError
from cutcard.core.text import count, duration
from cutcard.match.spec import Limits, PluginFile, Terms
from cutcard.plugins import Registry

from .league_file import LeagueKeys
from .section import Section

_FEW_MOVES = 20


def read_game(top: Section, registry: Registry, name: str) -> tuple[Game | None, dict[str, Any]]:
    """The game as its rules make it, and those rules."""
    section = top.section("rules")
    if not name and top.problems.found:  # the missing name has been reported already
        return None, {}
    try:
        game = registry.game(name or "")
        rules = section.take_fields(game.Rules)
        section.finish(dict.fromkeys(("rounds", "chips", "seats"), "outside `rules:`"))
        return game.with_rules(rules), rules
    except ConfigError as error:
        top.complain("game", str(error))
        return None, {}


def read_setup(
    top: Section, keys: LeagueKeys, game: Game, rules: dict[str, Any], seats: int
) -> Setup:
    chips = game.default_chips if keys.chips is None else keys.chips
    setup = Setup(seats, keys.rounds or game.default_rounds, chips, rules)
    try:
        for key, message in game.check(setup):
            (top.section("rules") if key in rules else top).complain(key, message)
    except Exception as error:
        top.complain("game", f"{game.name}'s own check failed: {error!r}")
    # Match ids hash the rules, and must not change when a game gains an option.
    unchanged = [name for name in game.later_rules if rules[name] == getattr(game.Rules(), name)]
    return replace(setup, rules={name: rules[name] for name in rules if name not in unchanged})


def read_terms(
    top: Section, keys: LeagueKeys, game: Game, setup: Setup, plugins: tuple[PluginFile, ...]
) -> Terms:
    given = dict(keys.limits)
    given["match"] = keys.limits.match or Limits.default_match(setup.rounds)
    limits = Limits(**given)
    has_one_clock = limits.move == limits.match
    if (moves := int(limits.match / limits.move)) < _FEW_MOVES and not has_one_clock:
        top.problems.warnings.append(
            f"a match's {duration(limits.match)} allow only {count(moves, 'full move')} of "
            f"{duration(limits.move)}; if players may think for that long, raise `limits.match`"
        )
    return Terms(
        game=game.name,
        version=game.version,
        setup=setup,
        limits=limits,
        substitute=keys.on_invalid_move == "substitute",
        confined=keys.sandbox != "off",
        plugins=plugins,
        preload=tuple(filter(_is_installed, dict.fromkeys(keys.preload))),
        on_timeout=keys.on_timeout,
        on_exception=keys.on_exception,
        max_substitutions=keys.max_substitutions,
    )


def check_preload(top: Section, names: Sequence[str]) -> None:
    for name in filter(None, names):
        if name.partition(".")[0] == "cutcard":
            top.complain("preload", "cutcard itself would show players the built-in strategies")
        # In a kit, a student need install only what the player uses.
        elif not _is_installed(name) and not top.has("practice"):
            top.complain("preload", f"{name} is not installed; give the name that `import` takes")


def _is_installed(name: str) -> bool:
    try:
        return all(map(str.isidentifier, name.split("."))) and bool(importlib.util.find_spec(name))
    except ImportError:  # of the package that holds it
        return False
