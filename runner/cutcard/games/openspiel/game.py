"""Any of OpenSpiel's games, as one of ours. A round is one game, and seat 1 is its player 0."""

import copy
import dataclasses
import math
import random
import re
import textwrap
from collections.abc import Callable, Generator, Iterable, Mapping
from keyword import iskeyword
from types import MappingProxyType
from typing import Any

import pyspiel

from cutcard.core import EVERYONE, Ask, Frame, Game, OneOf, Play, Round, Table, Tell
from cutcard.core.text import ConfigError, amount, one_line, size, walkover
from cutcard.sdk import OpenSpielPlayer
from cutcard.sdk._games import GAME_FILE, register_python_games

from .picture import BOARDS, picture
from .players import Mcts, Random

Kind = pyspiel.GameType
SEED = "rng_seed"  # the parameter of the games that draw their own chance
_MOST_SENT = 2**20  # of a game's file, at the start of each round
_MOST_NARRATED = 40  # actions of one game
_MOST_OFFERED = 60  # to a person
_KEEP_A_SECRET = ("python_hangman",)  # though OpenSpiel lists them as of perfect information


class OpenSpielGame(Game):
    extra = "openspiel"
    default_rounds = 1
    player_class = OpenSpielPlayer
    handout = "handout"
    filler = "random"
    question_words = MappingProxyType({"step": "for an action"})

    def __init__(self, name: str) -> None:
        self._kind = next(each for each in pyspiel.registered_games() if each.short_name == name)
        self.name, self.summary = f"openspiel:{name}", self._kind.long_name
        # A parameter that is itself a game is written as text, such as `tic_tac_toe()`.
        given = sorted(self._kind.parameter_specification.items())
        defaults = {key: "" if isinstance(x, dict) else x for key, x in given if key != SEED}
        fields = [(_as_rule(key), type(value), value) for key, value in defaults.items()]
        self.Rules = dataclasses.make_dataclass("Rules", fields, frozen=True)
        self.secret_rules = ("seed",) if hasattr(self.Rules(), "seed") else ()
        self._board = BOARDS.get(name)
        self.seat_pieces = self._board.pieces if self._board else ()

    def with_rules(self, rules: Mapping[str, Any]) -> Game:
        ready = copy.copy(self)
        ready._take({k: v for k, v in rules.items() if v != getattr(self.Rules(), k)})
        return ready

    def _take(self, changed: dict[str, Any]) -> None:
        self._changed = changed
        game = self._game = load_or_refuse(self._kind, changed)
        kind = game.get_type()
        self.min_seats = self.max_seats = game.num_players()
        self._is_contest = self.max_seats > 1 and kind.utility != Kind.Utility.IDENTICAL
        self.default_scoring = "wins" if self._is_contest else "chips"
        self._pays_as_it_goes = kind.reward_model == Kind.RewardModel.REWARDS
        self._has_information = kind.provides_information_state_string
        self._has_observation = kind.provides_observation_string
        # The state of a game that draws its own chance holds the seed, and so the future.
        is_perfect = kind.information == Kind.Information.PERFECT_INFORMATION
        is_perfect = is_perfect and kind.short_name not in _KEEP_A_SECRET
        self._is_open = is_perfect and not draws_its_own_chance(kind)
        self._for_players = how_to_load(game) if self._is_open else {"game": None}
        # OpenSpiel's search crashes on a game that is written in Python.
        can_search = self._is_open and "python_" not in str(game)
        self.builtins = {"random": Random} | ({"mcts": Mcts} if can_search else {})

    def play(self, table: Table) -> Play:
        for _ in range(table.rounds):
            number = table.begin_round()
            game = self._game
            if draws_its_own_chance(self._kind):
                game = load(self._kind, self._changed, int(table.random("seed") * 2**31))
            yield Tell("notify_new_round", {"number": number, **self._for_players}, EVERYONE)
            returns = yield from self._one_game(table, game.new_initial_state())
            for seat, change in zip(table.seats, returns, strict=True):
                table.pay(seat, change)
                yield Tell("notify_result", {"change": change}, seat)

    def _one_game(self, table: Table, state: Any) -> Generator[Ask | Tell, Any, list[float]]:
        draws = 0
        if table.watched:
            yield Tell("board", {"actions": [], "text": str(state), "won": []}, to=())
        while not state.is_terminal() and not self._is_walkover(table):
            if state.is_chance_node():
                draws += 1
                moves = {state.current_player(): _draw(state, table.random("chance", draws))}
            else:
                together = state.is_simultaneous_node()
                moves = {}
                for player in range(len(table.seats)) if together else [state.current_player()]:
                    moves[player] = yield from self._ask(state, player)
            named = _named(state, moves) if table.watched else []
            actions = list(moves.values())
            if state.is_simultaneous_node():
                state.apply_actions(actions)
            else:
                state.apply_action(*actions)
            if self._is_open:
                yield Tell("notify_actions", {"actions": actions}, EVERYONE)
            if table.watched:
                so_far = state.returns() if self._pays_as_it_goes else []
                yield Tell("board", {"actions": named, "text": str(state), "won": so_far}, to=())
        if self._is_walkover(table):
            if table.watched:
                yield Tell("walkover", {"expelled": sorted(table.expelled)}, to=())
            least, most = self._game.min_utility(), self._game.max_utility()
            return [least if seat in table.expelled else most for seat in table.seats]
        return list(state.returns())

    def _is_walkover(self, table: Table) -> bool:
        return self._is_contest and len(table.seats) == 2 and bool(table.expelled)

    def _ask(self, state: Any, player: int) -> Generator[Ask, Any, int]:
        legal = state.legal_actions(player)
        if not legal:  # it sits out this simultaneous move, and OpenSpiel ignores the action
            return 0
        known = state.information_state_string(player) if self._has_information else None
        seen = state.observation_string(player) if self._has_observation else None
        view = {"legal_actions": legal, "information_state": known, "observation": seen}
        actions = _Actions(legal, lambda action: state.action_to_string(player, action))
        answer: int = yield Ask(player + 1, "step", view, actions, legal[0])
        return answer

    def forfeit(self, table: Table, won: float) -> float:
        return float(won + self._game.min_utility() * (table.rounds - max(table.round, 1) + 1))

    def narrate(self, table: Table, round: Round, names: Mapping[int, str]) -> Iterable[str]:
        events = [step for step in round.steps if isinstance(step, Tell)]
        boards = [each.data for each in events if each.name == "board" and each.data["actions"]]
        actions = [each for board in boards for each in board["actions"]]
        said = [f"{names.get(seat, 'chance')}: {action}" for seat, action in actions]
        if (skipped := len(said) - _MOST_NARRATED) > 1:
            said[_MOST_NARRATED // 2 : -_MOST_NARRATED // 2] = [f"({skipped:,} more actions)"]
        yield from textwrap.wrap("; ".join(said), 96, max_lines=_MOST_NARRATED)
        if boards:
            yield from boards[-1]["text"].rstrip().splitlines()[:_MOST_NARRATED]
        yield from (walkover(x.data["expelled"], names) for x in events if x.name == "walkover")
        results = [each for each in events if each.name == "notify_result"]
        for seat, result in zip(names, results, strict=False):
            yield f"{names[seat]} gets {amount(result.data['change'], sign=True)}"

    def picture(self, table: Table, round: Round, names: Mapping[int, str]) -> Iterable[Frame]:
        return picture(round, names, self._board, table.expelled)


def _draw(state: Any, fraction: float) -> int:
    for action, chance in state.chance_outcomes():
        if chance > 0:
            drawn: int = action  # the last one takes what rounding leaves over
            if (fraction := fraction - chance) < 0:
                break
    return drawn


def _named(state: Any, moves: Mapping[int, int]) -> list[tuple[int, str]]:
    """Each with its seat, which is 0 for chance."""
    movers = [player for player in moves if player < 0 or state.legal_actions(player)]
    return [(max(each + 1, 0), state.action_to_string(each, moves[each])) for each in movers]


class _Actions(OneOf):
    """A person may give an action's name. The names hold only until the question is answered."""

    def __init__(self, legal: list[int], name: Callable[[int], str]) -> None:
        super().__init__(*legal)
        self._legal, self._name = legal, name

    def prompt(self) -> str:
        listed = [f"{action} for {self._name(action)}" for action in self._legal[:_MOST_OFFERED]]
        return ", ".join(listed + ["and so on"] * (len(self._legal) > _MOST_OFFERED))

    def read(self, text: str) -> object:
        number = super().read(text)
        named = (each for each in self._legal if self._name(each).casefold() == text.casefold())
        return number if self.allows(number) else next(named, number)


def draws_its_own_chance(kind: Any) -> bool:
    return bool(kind.chance_mode == Kind.ChanceMode.SAMPLED_STOCHASTIC)


def _as_rule(parameter: str) -> str:
    """A rule's name must be one that Python allows, which `50_move_rule` is not."""
    is_allowed = parameter.isidentifier() and not iskeyword(parameter)
    return parameter if is_allowed else f"use_{parameter}"


def load(kind: Any, changed: Mapping[str, Any], seed: int = 0) -> Any:
    specification = kind.parameter_specification
    rules = {name: _as_rule(name) for name in specification}
    parameters = {name: changed[rule] for name, rule in rules.items() if rule in changed}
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
        dice = random.Random(0)  # not always the first outcome, which may mean "roll again"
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
