"""Load a real game as a league would, play it, and check what every game must do."""

import contextlib
import dataclasses
import inspect
import itertools
import json
import os
import statistics
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any
from unittest import SkipTest

from cutcard.core import EVERYONE, Ask, Game, Move, Round, Setup, Tell
from cutcard.core.game import base_class
from cutcard.core.in_process import in_process
from cutcard.core.picture import Thing
from cutcard.core.referee import Outcome, Referee, new_table
from cutcard.core.steps import as_sent, plain
from cutcard.core.text import ConfigError, Context, count
from cutcard.league.one_match import OneMatch, seated
from cutcard.league.runner import Runner, open_runner
from cutcard.league.settings.entries import entries_at
from cutcard.load import league_of
from cutcard.match.hosted.game import HostedGame, programs_of
from cutcard.match.kinds import kind_of
from cutcard.match.play import play_match, replay
from cutcard.match.spec import MatchSpec, Terms
from cutcard.plugins import Registry, flaw_in
from cutcard.programs.builder import Builder
from cutcard.programs.entry import PYTHON_STARTER, Entry
from cutcard.programs.game_files import handout_of, starters
from cutcard.programs.importing import plugin_file, read_plugin
from cutcard.programs.intake.files import items_of
from cutcard.programs.prepare import Preparer
from cutcard.programs.snapshots import Snapshots
from cutcard.sandbox.sandbox import Sandbox

from .bench import Bench

_MOST_QUESTIONS = 100_000


@dataclass(frozen=True)
class Simulation(Outcome):
    rounds: list[Round]  # from round 1; empty if `watch` was given


def load_game(plugin: str | os.PathLike[str], name: str | None = None) -> Game:
    """The game of a plugin file, which can then import from its handout."""
    registry = Registry([read_plugin(Path(plugin).absolute())])
    own = [each.name for each in registry.games().values() if plugin_file(type(each))]
    if name is None and len(own) != 1:
        raise ConfigError(f"{plugin} has {count(len(own), 'game')}; give the name of one")
    return registry.game(name or own[0])


def setup_of(
    game: Game, seats: int, rounds: int | None, chips: int | None, rules: Mapping[str, Any] | None
) -> Setup:
    options = json.loads(json.dumps(dataclasses.asdict(game.Rules(**rules or {}))))
    rounds = game.default_rounds if rounds is None else rounds
    return Setup(seats, rounds, game.default_chips if chips is None else chips, options)


def simulate(
    game: Game,
    players: Sequence[Any],
    *,
    rounds: int | None = None,
    chips: int | None = None,
    rules: Mapping[str, Any] | None = None,
    seed: str = "test",
    watch: Callable[[Round], None] | None = None,
) -> Simulation:
    """Play one match in this process. Each player is a class, or a function of the question.

    An exception expels a player, as in a real match. A failed assertion fails the test.
    A hosted game's players are paths or `builtin:NAME`, and play in the real sandbox.
    """
    seen: list[Round] = []
    watch = watch or (lambda round: seen.append(round) if round.number else None)
    if not kind_of(game).has_base_class:
        with hosted_runner(game, players, rounds, rules) as runner:
            played = OneMatch(runner, seed, print).play(watch, None)
        scores = {number: seat.score for number, seat in enumerate(played.seats, 1)}
        faults = {number: seat.fault for number, seat in enumerate(played.seats, 1) if seat.fault}
        return Simulation(scores, faults, {}, {}, {}, {}, played.moves, seen)
    setup = setup_of(game, len(players), rounds, chips, rules)
    taken = in_process(game, setup, dict(enumerate(players, 1)))
    analysed = game.measures_luck or game.missed_round is not None
    table = new_table(game, setup, seed, analysed, range(1, setup.seats + 1))
    outcome = Referee(game, table, taken, watch=watch).run()
    return Simulation(**vars(outcome), rounds=seen)


@contextlib.contextmanager
def hosted_runner(
    game: Game, players: Sequence[Any], rounds: int | None, rules: Mapping[str, Any] | None
) -> Iterator[Runner]:
    """With these players seated, just as `cutcard play` would have them."""
    plugin = plugin_file(type(game))
    path = plugin.path if plugin else inspect.getfile(type(game))
    settings = {"game": game.name, "rounds": rounds, "rules": rules, "seats": len(players)}
    league = league_of(settings | {"plugins": [path]}, with_players=False)
    entries = [entry for each in players for entry in entries_at(str(each), league.game)]
    with open_runner(seated(league, entries, debug=False), Context()) as runner:
        yield runner


class GameConformance:
    """Subclass this as `TestMyGame`, set `game`, and run pytest."""

    game: Game
    variants: Sequence[Mapping[str, Any]] = ({},)  # the `rules` to try
    rounds: int = 12
    matches: int = 10  # for each variant and number of seats

    def test_describes_itself(self) -> None:
        game = self.game
        assert not flaw_in(game), flaw_in(game)
        for setup in self._setups():
            assert not list(game.check(setup)), f"its own check refuses {setup}"

    def test_steps_are_json_and_match_the_base_class(self) -> None:
        for setup, seed in self._cases():
            for step in _steps(self._play(setup, seed)):
                if isinstance(step, Move):
                    self._check_question(step.ask)
                else:
                    self._check_event(step, setup)

    def test_the_same_deal_and_moves_give_the_same_match(self) -> None:
        for setup, seed in self._cases():
            assert _story(self._play(setup, seed)) == _story(self._play(setup, seed)), (
                "two plays differ: keep no state on the game, and shuffle with table.shuffled"
            )

    def test_crashing_never_beats_playing_on(self) -> None:
        for setup, seed in self._cases():
            honest = self._play(setup, seed)
            asked = [seat for seat, _, _ in _moves(honest)]
            assert asked, "no question was asked in any round; call table.begin_round()"
            for moment in (0, Random(seed).randrange(len(asked)), len(asked) - 1):
                seat, crashed = asked[moment], self._play(setup, seed, crash_at=moment)
                assert list(crashed.faults) == [seat]
                assert crashed.scores[seat] <= honest.scores[seat], (
                    f"seat {seat} scored {crashed.scores[seat]} by crashing in round "
                    f"{crashed.faults[seat].round}, but {honest.scores[seat]} by playing on"
                )

    def test_luck_averages_to_nothing(self) -> None:
        """A coarse check, for a game that measures luck. A larger `matches` sharpens it."""
        for setup in self._setups() if self.game.measures_luck else ():
            luck = [self._play(setup, str(seed)).luck[1] for seed in range(10 * self.matches)]
            assert any(luck), "measures_luck is set, but table.add_luck is never called"
            error = statistics.stdev(luck) / len(luck) ** 0.5
            assert abs(statistics.fmean(luck)) < 4 * error, "luck must have an expectation of zero"

    def test_narrates_every_round(self) -> None:
        for setup, seed in self._cases():
            table = new_table(self.game, setup, "")
            names = {seat: f"seat {seat}" for seat in table.seats}
            for round in self._play(setup, seed, crash_at=5).rounds:
                lines = list(self.game.narrate(table, round, names))
                assert all(isinstance(line, str) for line in lines), "narrate must give text"
                for frame in self.game.picture(table, round, names):
                    assert set(frame.show) <= {0, *table.seats}, "a frame shows seats, or 0"
                    things = [thing for each in frame.show.values() for thing in each]
                    assert all(isinstance(each, Thing) for each in things), "it cannot be drawn"

    def test_its_players_play_in_the_sandbox(self) -> None:
        """The base class and each built-in player, in real processes."""
        game = self.game
        handout = handout_of(game)
        starter = handout.starter
        if not handout.entries:  # a kit has one for Java too, which would need a JDK
            starter = {PYTHON_STARTER: starters(game)[PYTHON_STARTER]}
        entries = [Entry("the starter", items=items_of(starter))]
        entries += [Entry(name, builtin=name) for name in game.builtins]
        terms = Terms(game.name, game.version, list(self._setups())[-1])
        with tempfile.TemporaryDirectory() as folder, Sandbox() as sandbox:
            builder = Builder(game, terms, Snapshots(Path(folder)))
            preparer = Preparer(builder, [*Registry().runtimes(game).values()])
            for each in preparer.prepare_all(entries, Context()):
                spec = MatchSpec(terms, "test", (each.entrant,) * terms.setup.seats)
                result = play_match(spec, game, sandbox, Path(folder))
                for fault in filter(None, (seat.fault for seat in result.seats)):
                    raise AssertionError(f"{each.entry.id} was expelled: {fault.detail}")
                replay(result, terms, game)

    def _check_question(self, ask: Ask) -> None:
        json.dumps([ask.view, ask.safe_move], allow_nan=False, default=plain)
        assert ask.legal.allows(as_sent(ask.safe_move)), f"the safe move of {ask.name} is not legal"
        base = base_class(self.game, ask.seat)
        assert len(_parameters(base, ask.name)) <= 1, f"{ask.name} may take only a view"

    def _check_event(self, event: Tell, setup: Setup) -> None:
        json.dumps(event.data, allow_nan=False, default=plain)
        assert "event" not in event.data, "`event` is the protocol's own field"
        everyone = range(1, setup.seats + 1)
        if event.to is not EVERYONE:
            assert set(event.listeners) <= set(everyone), f"{event.name} goes to {event.to}"
        # A role need not listen to every event that reaches it, but one of them must.
        bases = [base_class(self.game, seat) for seat in everyone if event.reaches(seat)]
        for base in [each for each in bases if hasattr(each, event.name)] or bases:
            lacking = set(_parameters(base, event.name)) - set(event.data)
            assert not lacking, f"{event.name} lacks the fields {lacking} that the base class takes"

    def _setups(self) -> Iterator[Setup]:
        for rules in self.variants:
            for seats in sorted({self.game.min_seats, self.game.max_seats}):
                yield setup_of(self.game, seats, self.rounds, None, rules)

    def _cases(self) -> Iterator[tuple[Setup, str]]:
        return ((setup, str(seed)) for setup in self._setups() for seed in range(self.matches))

    def _play(self, setup: Setup, seed: str, crash_at: int | None = None) -> Simulation:
        players = [_at_random(seed, crash_at)] * setup.seats
        return simulate(self.game, players, rounds=setup.rounds, rules=setup.rules, seed=seed)


class HostedConformance:
    """The same for a hosted game."""

    game: HostedGame
    players: Sequence[object] = ()  # paths, or `builtin:NAME`; by default all the built-in ones
    variants: Sequence[Mapping[str, Any]] = ({},)  # the `rules` to try
    fair_answers: Collection[str] = ()  # the kinds of odd answer that are legal moves in this game

    def test_its_players_make_no_fault_and_crashing_never_pays(self) -> None:
        for players, rules in self._cases():
            match = simulate(self.game, players, rounds=1, rules=rules)
            for seat, fault in match.faults.items():
                raise AssertionError(f"{players[seat - 1]} was expelled: {fault.detail}")
            asked, scores = {move[0] for move in _moves(match)}, match.scores.values()
            assert len(asked) == len(players), "`run` must call every seat, or the starter may play"
            assert min(scores) >= self.game.worst, f"{min(scores):g} is below `worst`"
            is_alone = len(players) == 1
            assert is_alone or max(scores) <= self.game.best, f"{max(scores):g} is above `best`"

    def test_the_same_deal_gives_the_same_match(self) -> None:
        players, rules = next(self._cases())
        one, other = (simulate(self.game, players, rounds=1, rules=rules) for _ in range(2))
        assert (one.scores, _moves(one)) == (other.scores, _moves(other)), (
            "two plays differ: the engine or a player reads the clock, or has its own generator"
        )

    def test_direct_calls_give_the_same_moves(self) -> None:
        """Only the game's own players are let out of the sandbox, never those in `players`."""
        if programs_of(self.game) or not self.game.builtins:
            raise SkipTest("the game has no built-in players in Python")
        for players, rules in self._cases(builtins_only=True):
            with hosted_runner(self.game, players, 1, rules) as runner:
                assert not (found := list(Bench(runner).differences())), found[0]

    def test_no_odd_answer_pays_or_harms_a_rival(self) -> None:
        players, rules = next(self._cases())
        with hosted_runner(self.game, players, 1, rules) as runner:
            assert not (found := list(Bench(runner).gains(self.fair_answers))), "\n".join(found)

    def _cases(self, builtins_only: bool = False) -> Iterator[tuple[list[Any], Mapping[str, Any]]]:
        """Each player takes the first seat once, with the others after it."""
        builtins = [f"builtin:{name}" for name in self.game.builtins]
        everyone = builtins if builtins_only else self.players or builtins
        assert everyone, "the game has no built-in players, so list some under `players`"
        for rules, first in itertools.product(self.variants, range(len(everyone))):
            turns = range(first, first + self.game.max_seats)
            yield [everyone[turn % len(everyone)] for turn in turns], rules


def _steps(match: Simulation) -> list[Tell | Move]:
    return [step for round in match.rounds for step in round.steps]


def _moves(match: Simulation) -> list[tuple[int, str, object]]:
    return [(x.ask.seat, x.ask.name, x.answer) for x in _steps(match) if isinstance(x, Move)]


def _parameters(base: type, name: str) -> list[str]:
    assert hasattr(base, name), f"{base.__name__} has no method {name}"
    return list(inspect.signature(getattr(base, name)).parameters)[1:]


def _at_random(seed: str, crash_at: int | None) -> Callable[[Ask], object]:
    random, asked = Random(seed), itertools.count()

    def answer(question: Ask) -> object:
        moment = next(asked)
        assert moment + 1 < _MOST_QUESTIONS, "the match does not end"
        if moment == crash_at:
            raise RuntimeError("crashed on purpose")
        move = question.legal.sample(random)
        assert question.legal.allows(move), f"{question.name} samples {move!r}, which is not legal"
        return move

    return answer


def _story(match: Simulation) -> object:
    shown = [x.ask.view if isinstance(x, Move) else [x.name, x.data] for x in _steps(match)]
    return match.scores, as_sent([_moves(match), shown])
