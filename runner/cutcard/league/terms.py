"""The keys that decide how each match is played."""

from __future__ import annotations

import importlib.util
from collections.abc import Iterable
from dataclasses import fields, replace
from typing import Any, Literal, NamedTuple

from cutcard.core import Game, Setup
from cutcard.core.errors import ConfigError
from cutcard.core.text import count, duration, size
from cutcard.match.spec import MB, Limits, PluginFile, Terms
from cutcard.settings.section import Bytes, Seconds, Section, whole

from .league import SandboxMode

_LIMITS: dict[str, Any] = dict.fromkeys(("move", "start", "match", "build"), Seconds)
_LIMITS |= {"memory": Bytes, "threads": whole(1, 10_000), "disk": Bytes, "log": Bytes}
_FEW_MOVES = 20
_LEAST_MEMORY = 48 * MB  # Python itself needs about half of this


class WrittenRules(NamedTuple):
    section: Section
    values: dict[str, Any]


def read_rules(top: Section, game: Game | None) -> tuple[Game | None, WrittenRules]:
    """The rules, and the game as they make it."""
    section = top.section("rules")
    if game is None:
        return None, WrittenRules(section, {})
    rules = WrittenRules(section, section.take_fields(game.Rules))
    section.finish(dict.fromkeys(("rounds", "chips", "seats"), "outside `rules:`"))
    try:
        return game.with_rules(rules.values), rules
    except ConfigError as error:
        top.complain("game", str(error))
        return None, rules


def read_terms(
    top: Section,
    game: Game | None,
    rules: WrittenRules,
    seats: int,
    plugins: tuple[PluginFile, ...],
) -> Terms:
    """Without a game it still reads what it can, so that all the errors are reported."""
    setup = _read_setup(top, game, rules, seats)
    return Terms(
        game=game.name if game else "",
        version=game.version if game else 0,
        setup=setup,
        limits=_read_limits(top.section("limits"), setup.rounds),
        substitute=top.take("on_invalid_move", Literal["expel", "substitute"]) == "substitute",
        confined=top.take("sandbox", SandboxMode) != "off",
        plugins=plugins,
        preload=_read_preload(top),
    )


def _read_preload(top: Section) -> tuple[str, ...]:
    names = []
    for name in dict.fromkeys(str(node.plain()) for node in top.items("preload")):
        if name.partition(".")[0] == "cutcard":
            top.complain("preload", "cutcard itself would show players the built-in strategies")
        elif _is_installed(name):
            names.append(name)
        elif not top.has("practice"):  # a student need install only what the player uses
            top.complain("preload", f"{name} is not installed; give the name that `import` takes")
    return tuple(names)


def _is_installed(name: str) -> bool:
    try:
        return all(map(str.isidentifier, name.split("."))) and bool(importlib.util.find_spec(name))
    except ImportError:  # of the package that holds it
        return False


def homes_of_keys(game: Game | None) -> dict[str, str]:
    """Where the keys belong that people put at the top by mistake."""
    rules = {field.name: "under `rules:`" for field in fields(game.Rules)} if game else {}
    return dict.fromkeys(_LIMITS, "under `limits:`") | rules


def _read_setup(top: Section, game: Game | None, written: WrittenRules, seats: int) -> Setup:
    rounds = top.take("rounds", whole(1, 10**8), game.default_rounds if game else 1)
    chips = top.take("chips", whole(-(10**12), 10**12), game.default_chips if game else 0)
    section, rules = written
    setup = Setup(seats, rounds, chips, rules)
    if game is None:
        return setup
    for key, message in _game_problems(game, setup):
        (section if key in rules else top).complain(key, message)
    # Match ids hash the rules, and must not change when a game gains an option.
    unchanged = [name for name in game.later_rules if rules[name] == getattr(game.Rules(), name)]
    return replace(setup, rules={name: rules[name] for name in rules if name not in unchanged})


def _game_problems(game: Game, setup: Setup) -> Iterable[tuple[str, str]]:
    try:
        return list(game.check(setup))
    except Exception as error:
        return [("game", f"{game.name}'s own check failed: {error!r}")]


def _read_limits(section: Section, rounds: int) -> Limits:
    defaults = Limits(match=Limits.default_match(rounds))
    limits = Limits(
        **{k: section.take(k, kind, getattr(defaults, k)) for k, kind in _LIMITS.items()}
    )
    section.finish()
    if limits.memory < _LEAST_MEMORY:
        section.complain("memory", f"must be at least {size(_LEAST_MEMORY)}")
    if limits.log < 1024:
        section.complain("log", "must be at least 1 KB")
    if (moves := int(limits.match / limits.move)) < _FEW_MOVES:
        section.problems.warnings.append(
            f"a match's {duration(limits.match)} allow only {count(moves, 'full move')} of "
            f"{duration(limits.move)}; if players may think for that long, raise `limits.match`"
        )
    return limits
