"""The keys that decide how each match is played."""

import importlib.util
from collections.abc import Collection, Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

from cutcard.core import Game, Setup
from cutcard.core.errors import ConfigError
from cutcard.core.notes import Note
from cutcard.core.text import suggest
from cutcard.match.kinds import kind_of
from cutcard.match.spec import Limits, Terms
from cutcard.plugins import Registry
from cutcard.programs.game_files import handout_of, installed_handout
from cutcard.programs.importing import plugin_file, read_plugin

from .entries import no_such_path
from .keys import read_dataclass, refuse_unknown
from .league_file import LeagueKeys
from .values import path_from

_FEW_MOVES = 20


def _read_plugins(keys: LeagueKeys, folder: Path) -> Registry:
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
        registry = Registry(files, rules=keys.node["rules"].plain())
        registry.games()
    except ConfigError as error:
        keys.node["plugins"].complain(str(error))
        return Registry()
    return registry


def read_game(keys: LeagueKeys, folder: Path) -> tuple[Registry, Game | None, dict[str, Any]]:
    """The plugins, the game as its rules make it, and those rules."""
    registry = _read_plugins(keys, folder)
    if not keys.game and keys.node.problems.found:  # the missing name has been reported already
        return registry, None, {}
    try:
        game, node = registry.game(keys.game or ""), keys.node["rules"]
        rules = read_dataclass(node, game.Rules)
        refuse_unknown(node, rules, dict.fromkeys(("rounds", "chips", "seats"), "outside `rules:`"))
        return registry, game.with_rules(rules), rules
    except ConfigError as error:
        keys.node["game"].complain(str(error))
        return registry, None, {}


def check_setup(keys: LeagueKeys, game: Game, setup: Setup) -> None:
    rules = {field.name for field in fields(game.Rules)}
    try:
        for key, message in game.check(setup):
            (keys.node["rules"] if key in rules else keys.node)[key].complain(message)
    except Exception as error:
        keys.node["game"].complain(f"{game.name}'s own check failed: {error!r}")


def read_terms(
    keys: LeagueKeys,
    game: Game,
    rules: dict[str, Any],
    seats: int,
    registry: Registry,
    scorings: Collection[str],
) -> Terms:
    for name, value in game.per_bet_rules.items() if "per_bet" in scorings else ():
        if keys.node["rules"][name].is_given:
            break  # the later options build on this one, which the file has settled for itself
        rules = rules | {name: value}
    chips = game.default_chips if keys.chips is None else keys.chips
    setup = Setup(seats, keys.rounds or game.default_rounds, chips, rules)
    check_setup(keys, game, setup)
    limits = dict(keys.limits)
    usual = Limits.default_match(setup.rounds) + (keys.limits.first_move or 0)
    limits["match"] = keys.limits.match or usual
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


def _is_installed(name: str) -> bool:
    try:
        return all(map(str.isidentifier, name.split("."))) and bool(importlib.util.find_spec(name))
    except ImportError:  # of the package that holds it
        return False


def check_names(keys: LeagueKeys, game: Game | None) -> None:
    """Those of the modules and the questions that the file gives."""
    node = keys.node["preload"]
    for name in filter(None, keys.preload):
        if name.partition(".")[0] == "cutcard":
            node.complain("cutcard itself would show players the built-in strategies")
        # In a kit, a student need install only what the player uses.
        elif not _is_installed(name) and not keys.practice:
            node.complain(f"{name} is not installed; give the name that `import` takes")
    for key, names in keys.imports:
        for name in names or ():
            if not all(map(str.isidentifier, name.split("."))):
                advice = "give the name that `import` takes, such as sklearn"
                keys.node["imports"][key].complain(f"{name} is not a module's name; {advice}")
            elif key == "allow" and "." in name:
                advice = f"allow {name.partition('.')[0]}, and deny the parts that you do not want"
                keys.node["imports"][key].complain(f"{name} is part of a package; {advice}")
    if game and keys.limits.questions and (known := _questions_of(game)):
        for name in keys.limits.questions.keys() - known:
            message = f"{game.name} has no such question; {suggest(name, known)}"
            keys.node["limits"]["questions"][name].complain(message)


def doubtful_rules(terms: Terms, game: Game) -> Iterator[Note]:
    """Rules that will not do what the teacher must have meant."""
    move, match = terms.limits.move, terms.limits.match
    if (moves := int(match / move)) < _FEW_MOVES and move != match:
        wording = (
            "a match's {match:duration} allow only {moves:count full move} of {move:duration}; "
            "if players may think for that long, raise `limits.match`"
        )
        yield Note.of("few_full_moves", wording, match=match, moves=moves, move=move)
    if terms.max_substitutions is not None and not terms.forgiven:
        wording = "`max_substitutions` has no effect without a key such as `on_timeout: substitute`"
        yield Note.of("idle_max_substitutions", wording)
    if terms.substitute and not kind_of(game).knows_legal_answers:
        wording = (
            "`on_invalid_move: substitute` has no effect, since {game}'s own engine judges "
            "the moves. Have `run` forgive them"
        )
        yield Note.of("idle_substitute", wording, game=game.name)
    longer = terms.limits.questions | {"the first move": terms.limits.first_move or 0}
    for name, limit in longer.items():
        if limit > match:
            wording = "{name} may take {limit:duration}, which is more than `limits.match` allows"
            yield Note.of("question_outlasts_match", wording, name=name, limit=limit)


def _questions_of(game: Game) -> set[str]:
    """Every name that could be one of the game's questions. Empty if there is no way to tell."""
    plugin, handout = plugin_file(type(game)), handout_of(game)
    files = (plugin.sources if plugin else {}) | (handout.files if handout else {})
    return kind_of(game).questions(files)
