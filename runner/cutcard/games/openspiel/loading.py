"""Load one of OpenSpiel's games from a league's rules, or say why it cannot be played."""

import dataclasses
import math
import re
from collections.abc import Mapping
from keyword import iskeyword
from random import Random
from typing import Any

import pyspiel

from cutcard.core.errors import ConfigError
from cutcard.core.text import one_line, size
from cutcard.sdk._openspiel import GAME_FILE, register_python_games

Kind = pyspiel.GameType
SEED = "rng_seed"  # the parameter of the games that draw their own chance
_MOST_SENT = 2**20  # of a game's file, at the start of each round


def kind_of(name: str) -> Any:
    return next(each for each in pyspiel.registered_games() if each.short_name == name)


def draws_its_own_chance(kind: Any) -> bool:
    return bool(kind.chance_mode == Kind.ChanceMode.SAMPLED_STOCHASTIC)


def _as_rule(parameter: str) -> str:
    """A rule's name must be one that Python allows, which `50_move_rule` is not."""
    return (
        parameter if parameter.isidentifier() and not iskeyword(parameter) else f"use_{parameter}"
    )


def rules_of(kind: Any) -> type[Any]:
    """A parameter that is itself a game is written as text, such as `tic_tac_toe()`."""
    defaults = {
        _as_rule(name): "" if isinstance(value, dict) else value
        for name, value in sorted(kind.parameter_specification.items())
        if name != SEED
    }
    fields = [(name, type(value), value) for name, value in defaults.items()]
    return dataclasses.make_dataclass("Rules", fields, frozen=True)


def load(kind: Any, changed: Mapping[str, Any], seed: int = 0) -> Any:
    specification = kind.parameter_specification
    parameters = {
        name: changed[_as_rule(name)] for name in specification if _as_rule(name) in changed
    }
    for name, value in parameters.items():
        if isinstance(specification[name], dict):
            parameters[name] = pyspiel.game_parameters_from_string(value)
            if "python_" in value:
                register_python_games()
    if draws_its_own_chance(kind) and SEED in specification:
        parameters[SEED] = seed
    return pyspiel.load_game(kind.short_name, parameters)


def how_to_load(game: Any) -> dict[str, str]:
    """For a player's process, which cannot read a file of the teacher's, and so is sent it."""
    name = str(game)
    if not (found := re.search(r"(?<=filename=)[^,()]+", name)):
        return {"game": name}
    text = pyspiel.read_contents_from_file(found[0], "r")
    if len(text) > _MOST_SENT:
        raise ConfigError(f"{found[0]} is past the limit of {size(_MOST_SENT)} for a game's file")
    return {"game": name[: found.start()] + GAME_FILE + name[found.end() :], "file": text}


def load_or_refuse(kind: Any, changed: Mapping[str, Any]) -> Any:
    def refusal(why: str) -> ConfigError:
        return ConfigError(f"openspiel:{kind.short_name} cannot be played: {why}")

    if kind.dynamics == Kind.Dynamics.MEAN_FIELD:
        raise refusal("it is a mean-field game, which has a population in place of seats")
    if not kind.default_loadable and not changed:
        raise refusal(f"it needs `rules`, which are {', '.join(kind.parameter_specification)}")
    try:
        game = load(kind, changed)
        state = game.new_initial_state()
        dice = Random(0)  # not always the first outcome, which may mean "roll again"
        while state.is_chance_node():
            state.apply_action(dice.choice(state.chance_outcomes())[0])
        players = range(game.num_players())
        if not state.is_terminal() and not any(map(state.legal_actions, players)):
            raise refusal("it does not list its legal actions")
        bounded = math.isfinite(game.min_utility()) and math.isfinite(game.max_utility())
    except ConfigError:
        raise
    except Exception as error:  # a game that is written in Python may raise anything
        takes = ", ".join(kind.parameter_specification) or "none"
        why = one_line(str(error), 300).rstrip(".")
        raise refusal(f"OpenSpiel says: {why}. Its `rules` are: {takes}") from None
    if game.get_type().dynamics == Kind.Dynamics.MEAN_FIELD or not bounded:
        raise refusal("its scores have no bounds, so an expulsion has no price")
    if draws_its_own_chance(game.get_type()) and SEED not in kind.parameter_specification:
        raise refusal("it draws its own chance and takes no seed, so a match could not be replayed")
    return game
