"""What a game plugin provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, make_dataclass, replace
from random import Random
from types import MappingProxyType
from typing import Any

from cutcard.sdk import Player

from .picture import Frame, Text
from .steps import Ask, Move, Play, Round
from .table import Setup, Table
from .text import describe_step

_SHORT = 20


@dataclass(frozen=True)
class Sparring:
    """How the other seats answer: at random, unless `always` has the question's name."""

    always: Mapping[str, object] = field(default_factory=dict)

    def answer(self, question: Ask, random: Random) -> object:
        if question.name in self.always:
            return self.always[question.name]
        return question.legal.sample(random)


@dataclass(frozen=True)
class Trial:
    name: str
    setup: Setup
    seat: int  # of the player under test
    sparring: Sparring
    cases: tuple[str, ...] = ()  # what each round is there to test

    # A sweep tries many cases quickly, in a match that the league could not have. So a fault in
    # it proves nothing: given the fault's round, this gives the trials to play in its place.
    retry: Callable[[int], Iterable["Trial"]] | None = None


def every_seat(setup: Setup, sparring: Sparring) -> Iterator[Trial]:
    """A match of full length first, to try the totals of time and memory; then short ones."""
    yield Trial("a whole match in seat 1", setup, 1, sparring)
    short = replace(setup, rounds=min(setup.rounds, _SHORT))
    for seat in range(2, setup.seats + 1):
        yield Trial(f"seat {seat}", short, seat, sparring)


class Game(ABC):
    """The rules of a game. One instance plays many matches, so it keeps no state."""

    name: str  # as league files write it
    version: int = 1  # raise it when the same moves would give another result
    summary: str = ""
    extra: str = ""  # the pip extra of cutcard that this game needs, if any

    min_seats: int = 2
    max_seats: int = 2
    default_rounds: int = 10
    default_chips: int = 0
    default_scoring: str = "chips"
    scoring_for_marks: str | None = None  # in its place, in a league that has `grading`
    unit: str = "points"  # what its scores are called

    Rules: type[Any] = make_dataclass("NoRules", [], frozen=True)  # with a default for every field
    secret_rules: tuple[str, ...] = ()  # options that players are not told

    roles: Sequence[str] = ()  # a name for each seat, in a game whose seats differ
    player_class: type[Player] | Mapping[str, type[Player]]  # one for all, or one for each role
    builtins: Mapping[str, type[Player] | str] = MappingProxyType({})  # classes, or files
    filler: str | None = None  # the built-in player that takes empty seats

    handout: str | None = None  # a folder beside the plugin, all of which is public
    entry: Any = None  # the file or folder in it that students replace, or a pattern for theirs
    editable: Sequence[str] | None = None  # the paths or patterns of others that they fill in

    seat_pieces: Sequence[str] = ()  # each seat's piece, as a `Grid` of its replays has it
    # For each question, the words that follow "asked" in a replay.
    question_words: Mapping[str, str] = MappingProxyType({})

    measures_luck: bool = False  # whether `play` calls `table.add_luck` when that is wanted
    # What a missed round is worth, in bets, if `play` calls `table.stake`.
    missed_round: float | None = None
    # Under `per_bet`, the defaults of the options without which a bet's size would still count.
    per_bet_rules: Mapping[str, Any] = MappingProxyType({})
    cost_unit: str = ""  # of the mistakes given to `table.add_mistake`, if it is not `unit`

    @abstractmethod
    def play(self, table: Table) -> Play:
        """Play a whole match, yielding each `Ask` and `Tell` and paying through `table`."""

    @abstractmethod
    def forfeit(self, table: Table, won: float) -> float:
        """The score of a seat expelled in `table.round`, which had `won` before that round.

        It must be the worst score that was still possible, so that crashing never pays.
        """

    def with_rules(self, rules: Mapping[str, Any]) -> "Game":
        """The game to use under these rules, for one whose seats or players depend on them."""
        return self

    def check(self, setup: Setup) -> Iterable[tuple[str, str]]:
        """What is wrong with `setup`, as pairs of a league file's key and a message."""
        return ()

    def check_for_grading(self, setup: Setup) -> Iterable[tuple[str, str]]:
        """Like `check`, for what is fine in a friendly league but unfit for marks."""
        return ()

    def check_scoring(self, setup: Setup, scoring: str) -> Iterable[tuple[str, str]]:
        """Like `check`, for what is unfit for marks under this scoring."""
        return ()

    def cautions(self, setup: Setup, scoring: str) -> Iterable[str]:
        """Warnings for a league that is scored in that way."""
        return ()

    def trials(self, setup: Setup) -> Iterable[Trial]:
        """The matches that `cutcard check` plays. Add to them to force your game's rare cases."""
        return every_seat(setup, Sparring())

    def narrate(self, table: Table, round: Round, names: Mapping[int, str]) -> Iterable[str]:
        """One round as lines for a spectator. Use only the settings of `table`."""
        for step in round.steps:
            who = f"{names[step.ask.seat]}: " if isinstance(step, Move) else ""
            yield who + describe_step(step)

    def picture(self, table: Table, round: Round, names: Mapping[int, str]) -> Iterable[Frame]:
        """One round as the web replay draws it. By default, that is the lines of `narrate`."""
        lines = list(self.narrate(table, round, names))
        if type(self).narrate is Game.narrate:  # which has a line for each step
            for index, (step, line) in enumerate(zip(round.steps, lines, strict=True)):
                seat = step.ask.seat if isinstance(step, Move) else None
                yield Frame(line, {seat or 0: [Text(describe_step(step))]}, seat, index)
        elif lines:
            title = f"Round {round.number}" if round.number else "Before play"
            yield Frame(title, {0: [Text("\n".join([*lines, ""]))]})


def base_class(game: Game, seat: int) -> type[Player]:
    """What the player in that seat extends."""
    classes = game.player_class
    return classes[game.roles[seat - 1]] if isinstance(classes, Mapping) else classes


def base_classes(game: Game) -> list[type[Player]]:
    """The base classes of all the seats, without repeats."""
    return list(dict.fromkeys(base_class(game, n + 1) for n in range(len(game.roles) or 1)))


def classes_of(game: Game) -> dict[str, type[Player]]:
    """The built-in players that are classes, and not files."""
    return {name: each for name, each in game.builtins.items() if isinstance(each, type)}


def public_rules(game: Game, setup: Setup) -> dict[str, Any]:
    """The options that players, students and readers of a report may be shown."""
    public = [each.name for each in fields(game.Rules) if each.name not in game.secret_rules]
    return {name: setup.rules[name] for name in public if name in setup.rules}
