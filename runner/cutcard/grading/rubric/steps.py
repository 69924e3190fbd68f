"""Points that come in steps, such as {70%: 15, 90%: 25}."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from cutcard.core.notes import Note
from cutcard.core.text import shorten
from cutcard.league.settings.values import Like, read_number, read_share

from .criterion import Interval, Options
from .readings import Range

_LIKE = Like("{LEVEL: POINTS}, where a level is a score, a percentage or a rank, as the test needs")
StepKeys = Annotated[dict[str, float], _LIKE]
_SLACK = 1e-9  # 0.1 + 0.2 is on the step 0.3


class Scale(NamedTuple):
    """What a test's steps are written in."""

    read: Callable[[str], float | None]
    example: str
    sign: int = 1  # -1 where less is better
    needs: str = "{}"  # words for a step's level


def _read_rank(text: str) -> float | None:
    return int(text) or None if text.isdecimal() and len(text) < 10 else None


SHARES = Scale(read_share, "a percentage, such as 70%")
SCORES = Scale(read_number, "a score, such as 1024")
RANKS = Scale(_read_rank, "a rank, such as 10", sign=-1, needs="rank {}")


class Step(NamedTuple):
    level: float
    words: str  # for that level
    points: float


@dataclass(frozen=True)
class Steps:
    steps: tuple[Step, ...]  # the easiest first
    sign: int
    points: float  # the criterion's

    def reached(self, value: float, digits: int) -> int:
        """How many steps a value reaches. One that is shown as 66.7% reaches a step of 66.7%."""
        merit = max(self.sign * value, self.sign * round(value, digits))
        return sum(merit >= self.sign * step.level - _SLACK for step in self.steps)

    def share(self, reached: int) -> float:
        if not reached:
            return 0.0
        return self.steps[reached - 1].points / self.points if self.points else 1.0

    def interval(self, ends: Callable[[float], Range], digits: int) -> Interval:
        levels = [step.level for step in self.steps]
        return Interval(ends, lambda value: self.share(self.reached(value, digits)), levels)

    def describe(self, reached: int) -> str:
        """Words that follow what the student scored."""
        if reached:
            step = self.steps[reached - 1]
            which = "the top step" if reached == len(self.steps) else "the step"
            text = f"which reaches {which}, {step.words}, for {_points(step)}"
        else:
            text = "which reaches no step"
        for step in self.steps[reached : reached + 1]:
            which = "next" if reached else "first"
            text += f"; the {which} needs {step.words}, for {_points(step)}"
        return text


def _points(step: Step) -> str:
    return f"{step.points:g} point{'' if step.points == 1 else 's'}"


def read_steps(options: Options, scale: Scale) -> Steps | None:
    """The criterion's steps, which may be written in any order. None if it has none."""
    node = options.node["steps"]
    if not node.is_given:
        return None
    for key in filter(options.has, ("zero_at", "full_at")):
        options.complain(key, "cannot go with `steps`, which take its place")
    if node.is_null or node.value == {}:
        node.complain(f"must be like {_LIKE.example}")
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
            node.complain(
                f"are out of order: {harder.words} is harder than {easier.words}, so it must "
                f"give more than {_points(easier)}, not {harder.points:g}"
            )
    if steps and steps[-1].points < options.points:
        wording = "{criterion}: its top step gives {top:g} of its {points:g} points"
        name, top = options.keys.name or options.keys.test, steps[-1].points
        note = Note.of("short_steps", wording, criterion=name, top=top, points=options.points)
        node.problems.notes.add(note)
    return Steps(tuple(steps), scale.sign, options.points)
