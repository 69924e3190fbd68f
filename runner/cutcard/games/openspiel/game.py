"""Any of OpenSpiel's games, as one of ours. A round is one game, and seat 1 is its player 0."""

import copy
import textwrap
from collections.abc import Callable, Generator, Iterable, Mapping
from types import MappingProxyType
from typing import Any

from cutcard.core import EVERYONE, Ask, Frame, Game, OneOf, Play, Round, Table, Tell
from cutcard.core.text import amount, walkover
from cutcard.sdk import OpenSpielPlayer

from .loading import (
    Kind,
    draws_its_own_chance,
    how_to_load,
    kind_of,
    load,
    load_or_refuse,
    rules_of,
)
from .picture import BOARDS, picture
from .players import Mcts, Random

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
        self._kind = kind_of(name)
        self.name, self.summary = f"openspiel:{name}", self._kind.long_name
        self.Rules = rules_of(self._kind)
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
            yield Tell("board", {"actions": [], "text": str(state)}, to=())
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
                yield Tell("board", {"actions": named, "text": str(state)}, to=())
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
        view = {
            "legal_actions": legal,
            "information_state": state.information_state_string(player)
            if self._has_information
            else None,
            "observation": state.observation_string(player) if self._has_observation else None,
        }
        actions = _Actions(legal, lambda action: state.action_to_string(player, action))
        answer: int = yield Ask(player + 1, "step", view, actions, legal[0])
        return answer

    def forfeit(self, table: Table, won: float) -> float:
        return float(won + self._game.min_utility() * (table.rounds - max(table.round, 1) + 1))

    def narrate(self, table: Table, round: Round, names: Mapping[int, str]) -> Iterable[str]:
        events = [step for step in round.steps if isinstance(step, Tell)]
        boards = [each.data for each in events if each.name == "board" and each.data["actions"]]
        said = [
            f"{names.get(seat, 'chance')}: {action}"
            for board in boards
            for seat, action in board["actions"]
        ]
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
        return picture(round, names, self._board)


def _draw(state: Any, fraction: float) -> int:
    for action, chance in state.chance_outcomes():
        if chance > 0:
            drawn: int = action  # the last one takes what rounding leaves over
            if (fraction := fraction - chance) < 0:
                break
    return drawn


def _named(state: Any, moves: Mapping[int, int]) -> list[tuple[int, str]]:
    """Each with its seat, which is 0 for chance."""
    return [
        (max(player + 1, 0), state.action_to_string(player, action))
        for player, action in moves.items()
        if player < 0 or state.legal_actions(player)
    ]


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
