"""A criterion: its keys and its steps, what its test provides, and what that is given."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

from cutcard.core import Game
from cutcard.core.text import Note, shorten, suggest, worded
from cutcard.league.scoring.scoring import Estimate, Scoring
from cutcard.league.scoring.standings import Standing
from cutcard.league.scoring.summary import Tally
from cutcard.league.settings.entries import PlayerFinder, opponent_id
from cutcard.league.settings.keys import Like, Text, path_from, read, read_number
from cutcard.league.settings.league_file import CriterionKeys, PlayerKeys
from cutcard.league.settings.nodes import Node
from cutcard.programs.entry import Entry

from .readings import Counted, Measure, Range, Reading

REFERENCE = "reference:"  # starts the id of a player that a criterion names
_LIKE = Like("{LEVEL: POINTS}, where a level is a score, a percentage or a rank, as the test needs")
StepKeys = Annotated[dict[str, float], _LIKE]
_SLACK = 1e-9  # 0.1 + 0.2 is on the step 0.3


class Options:
    """Has the `keys` that a test declares, and reads any others. Each error gets its line."""

    def __init__(self, keys: CriterionKeys, finder: PlayerFinder) -> None:
        self.keys: Any = keys
        self.node, self.game, self._finder = keys.node, finder.game, finder
        self.points = keys.points or 0.0
        self.taken: list[str] = []
        self.players: dict[str, Entry] = {}  # by the key that names each

    def has(self, key: str) -> bool:
        return self.node[key].is_given

    def complain(self, key: str, message: str) -> None:
        self.node[key].complain(message)

    def take(self, key: str, kind: Any, default: Any = None) -> Any:
        """The key's value as a `kind`. If it is left out or wrong, `default`."""
        self.taken.append(key)
        value = read(self.node[key], kind)
        return default if value is None else value

    def require(self, key: str, kind: Any) -> Any:
        if not self.has(key):
            self.complain(key, "is missing")
        return self.take(key, kind)

    def path(self, key: str) -> Path:
        return path_from(self.take(key, Text, ""), self._finder.folder)

    def player(self, key: str, is_opponent: bool = False) -> str | None:
        """The id of a player that will play the same deals, unranked, or of an opponent."""
        item = self.take(key, PlayerKeys)
        found = self._finder.find(item) if item else []
        if item is None or len(found) > 1:
            self.complain(key, "must name one player, such as builtin:drone")
        if len(found) != 1:
            return None
        [entry] = found
        kind = "builtin:" if entry.builtin else ""
        id_ = opponent_id(entry) if is_opponent else f"{REFERENCE}{kind}{entry.id}"
        self.players[key] = replace(entry, id=id_, ranked=False)
        return id_

    def number_or_player(self, key: str) -> float | str | None:
        text = self.node[key].value
        number = read_number(text) if isinstance(text, str) else None
        return self.player(key) if number is None else number


@dataclass(frozen=True)
class Interval:
    """The 95% interval of the number that a criterion goes by, and what that number gives."""

    ends: Range
    share_at: Callable[[float], float]
    thresholds: Sequence[float] = ()  # where the points begin, end or jump
    # Each deal's share of the error, if the points follow the number smoothly. None if they jump.
    errors: Mapping[int, float] | None = None


@dataclass(frozen=True)
class Mark:
    share: float  # of the criterion's points, from 0 to 1
    reason: str  # for the student
    flag: Note | None = None  # for the teacher
    more_deals: int | None = None  # any number makes it a close call, without an `interval`
    pending: bool = False  # somebody has yet to give it
    comment: str = ""  # that a person wrote for the student
    detail: str = ""  # for the teacher alone, such as what a hidden test expected


@dataclass(frozen=True)
class Evidence:
    """One student's results, and those of the players that the rubric names."""

    id: str
    tally: Tally
    estimate: Estimate
    references: Mapping[str, Estimate]
    deals: int  # the league's setting
    scoring: Scoring  # of the estimates
    unit: str
    names: tuple[str, ...]  # what a sheet may call it: the student's id first, then its team's
    standings: Callable[[], Mapping[str, Standing]] = dict  # of this league, by id
    counted: Counted = field(default_factory=Counted)  # what the estimates are of
    team: str | None = None
    adds_deals: bool = False  # whether the league plays further ones, while the mark is in doubt

    @property
    def never_started(self) -> bool:
        """In any of the matches that count."""
        mine = self.estimate
        return self.tally.never_started or (isinstance(mine, Reading) and mine.never_started)

    @property
    def reading(self) -> Reading:
        """The estimate of a test that uses scores."""
        assert isinstance(self.estimate, Reading)
        return self.estimate


class RubricTest(ABC):
    name: str
    Keys: type[CriterionKeys] = CriterionKeys  # or a subclass, which is read as `options.keys`
    automatic = True  # so that it can run in an autograder
    uses_scores = True  # if so, its criterion may have a `scoring` of its own

    def read(self, options: Options) -> Any:
        """Take the criterion's own keys. What this gives is passed to the other methods."""
        return None

    def counted(self, options: Options) -> Counted:
        """Take the keys that say which matches its evidence sums up, and how."""
        return Counted()

    def scoring(self, settings: Any) -> Scoring | None:
        """The scoring that this test always uses, or None if the league file chooses."""
        return None

    def prepare(self, settings: Any, ids: Collection[str]) -> Any:
        """Read any files, before any match. What this gives replaces `settings`."""
        return settings

    @abstractmethod
    def mark(self, settings: Any, evidence: Evidence) -> Mark: ...

    def interval(self, settings: Any, evidence: Evidence) -> Interval | None:
        """How fresh deals could move it, or None if they could not. By default, through `mark`."""
        if not self.uses_scores:
            return None

        def share_at(score: float) -> float:
            supposed = replace(evidence, estimate=replace(evidence.estimate, mean=score))
            return self.mark(settings, supposed).share

        return Interval(evidence.reading.ends, share_at)


@dataclass(frozen=True)
class Criterion:
    name: str
    points: float
    test: RubricTest
    settings: Any
    scoring: Scoring | None  # if it has one of its own
    extra: bool  # its points are not part of the full mark
    written: dict[str, Any]  # its keys as the file has them, with an Entry for each player
    node: Node  # which has their lines
    counted: Counted
    requires: str | None  # the name of a criterion that must give its full points first

    def points_for(self, share: float) -> float:
        return round(self.points * share, 2)

    def is_full(self, share: float) -> bool:
        """Whether the rounded points are full. For a criterion worth 0, the share must be 1."""
        full = self.points_for(1)
        return self.points_for(share) == full if full else share == 1

    def measure(self, leagues: Scoring) -> Scoring:
        """The key under which a summary holds its estimates. `leagues` is the league's scoring."""
        scoring = self.scoring or leagues
        own = Measure(scoring, self.counted, scoring.needs_luck)
        return own if self.test.uses_scores else leagues

    @property
    def ranks_here(self) -> bool:
        return self.test.name == "rank" and "from" not in self.written

    @property
    def follows_deals(self) -> bool:
        """Whether further deals count. They would raise a best score, and find more faults."""
        return (self.test.uses_scores and not self.counted.best) or self.ranks_here

    @property
    def players(self) -> list[Entry]:
        return [each for each in self.written.values() if isinstance(each, Entry)]

    @property
    def opponents(self) -> list[Entry]:
        """The players that it names who should be among the league's opponents."""
        return [each for each in self.players if not each.id.startswith(REFERENCE)]

    def check(
        self, node: Node, others: list[Entry], usual: Scoring | None, game: Game | None, seats: int
    ) -> None:
        """Complain if it does not fit the league's opponents, its `usual` scoring or its game."""
        known, marked_on = {(each.id, each.path) for each in others}, self.scoring or usual
        for entry in self.opponents:
            if (entry.id, entry.path) not in known:
                who = entry.id.removeprefix("opponent:")
                node.complain(worded("not_an_opponent", criterion=self.name, who=who))
        if self.scoring and game:
            self.scoring.check(node, game, seats)
        if self.test.uses_scores and marked_on and not marked_on.fit_for_marks:
            node.complain(worded("unfit_scoring", criterion=self.name, scoring=marked_on.name))


def link(criteria: Sequence[Criterion]) -> tuple[Criterion, ...]:
    """The criteria, with each `requires` spelled exactly as the name that it refers to."""
    names = {each.name.casefold(): each.name for each in criteria}
    linked = {}
    for each in criteria:
        required = names.get(each.requires.casefold()) if each.requires else None
        if each.requires and not required:
            advice = suggest(each.requires, set(names.values()) - {each.name})
            each.node["requires"].complain(f"no criterion is called {each.requires}; {advice}")
        linked[each.name] = replace(each, requires=required)
    try:
        in_order(list(linked.values()))
    except CycleError as error:
        circle = error.args[1][::-1]
        node = linked[circle[0]].node["requires"]
        node.complain(f"goes in a circle: {' requires '.join(circle)}")
    return tuple(linked.values())


def in_order(criteria: Sequence[Criterion]) -> list[Criterion]:
    """The criteria, sorted so that each comes after the one that it requires."""
    by_name = {each.name: each for each in criteria}
    graph = {each.name: [each.requires] if each.requires else [] for each in criteria}
    return [by_name[name] for name in TopologicalSorter(graph).static_order() if name in by_name]


def counting(ordered: Sequence[Criterion], shares: Mapping[str, float]) -> list[Criterion]:
    """The criteria whose `requires` is met. `ordered` must come from `in_order`."""
    found: list[Criterion] = []
    full: set[str | None] = {None}
    for each in ordered:
        if each.requires in full:
            found.append(each)
            if each.is_full(shares[each.name]):
                full.add(each.name)
    return found


def standing_alone(some: Sequence[Criterion]) -> list[Criterion]:
    """The criteria in `some` that require nothing outside `some`."""
    kept = counting(in_order(some), {each.name: 1 for each in some})
    return [each for each in some if each in kept]


class Scale(NamedTuple):
    """What a test's steps are written in."""

    read: Callable[[str], float | None]
    example: str
    sign: int = 1  # -1 where less is better
    needs: str = "{}"  # words for a step's level


class Step(NamedTuple):
    level: float
    words: str  # for that level
    points: float


@dataclass(frozen=True)
class Steps:
    steps: tuple[Step, ...]  # the easiest first
    sign: int
    points: float  # the criterion's

    @classmethod
    def read(cls, options: Options, scale: Scale) -> Self | None:
        """The criterion's steps, which may be written in any order. None if it has none."""
        node = options.node["steps"]
        if not node.is_given:
            return None
        for key in filter(options.has, ("zero_at", "full_at")):
            options.complain(key, "cannot go with `steps`, which take its place")
        if node.is_null or node.value == {}:
            node.complain(f"must be like {_LIKE}")
        steps, most = [], options.points
        for text, points in options.keys.steps.items():
            if (level := scale.read(text.strip())) is None:
                problem = f"{shorten(text, 40)} must be {scale.example}"
            elif not 0 <= points <= most:
                problem = f"{text} must give from 0 to the criterion's {most:g} points"
            else:
                steps.append(Step(level, scale.needs.format(text), points))
                continue
            node.problems.add(node[text].line, node.name, problem)

        steps.sort(key=lambda step: scale.sign * step.level)
        for easier, harder in itertools.pairwise(steps):
            if harder.level == easier.level:
                node.complain(f"{easier.words} and {harder.words} are the same step")
            elif harder.points <= easier.points:
                least = _points(easier)
                node.complain(worded("steps_out_of_order", hard=harder, easy=easier, least=least))
        if steps and steps[-1].points < options.points:
            name, top = options.keys.name or options.keys.test, steps[-1].points
            note = Note.of("short_steps", criterion=name, top=top, points=options.points)
            node.problems.notes.add(note)
        return cls(tuple(steps), scale.sign, options.points)

    def reached(self, value: float, digits: int) -> int:
        """How many steps a value reaches. One that is shown as 66.7% reaches a step of 66.7%."""
        merit = max(self.sign * value, self.sign * round(value, digits))
        return sum(merit >= self.sign * step.level - _SLACK for step in self.steps)

    def share(self, reached: int) -> float:
        if not reached:
            return 0.0
        return self.steps[reached - 1].points / self.points if self.points else 1.0

    def interval(self, ends: Range, digits: int) -> Interval:
        levels = [step.level for step in self.steps]
        return Interval(ends, lambda value: self.share(self.reached(value, digits)), levels)

    def mark(self, reached: int, scored: str) -> Mark:
        """`scored` says what the student scored."""
        text, which = "no step", "first"
        if reached:
            step, top = self.steps[reached - 1], "top " if reached == len(self.steps) else ""
            text, which = f"the {top}step, {step.words}, for {_points(step)}", "next"
        for step in self.steps[reached : reached + 1]:
            text += f"; the {which} needs {step.words}, for {_points(step)}"
        return Mark(self.share(reached), f"{scored}, which reaches {text}")


def _points(step: Step) -> str:
    return f"{step.points:g} point{'' if step.points == 1 else 's'}"
