"""The keys of a league file. Reading, the schema and the kit all go by these declarations.

Schedules, scorings, rubric tests and games declare their own keys, on their classes.
"""

import contextlib
import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from cutcard.core.text import one_line
from cutcard.course.times import read_deadline, read_span, read_zone
from cutcard.match.spec import MB, Limits

from .keys import (
    Bytes,
    Command,
    Deduction,
    Keys,
    Like,
    Parsed,
    Points,
    Seconds,
    ShareOrPoints,
    Text,
    adapter,
    at_least,
    key,
)

Rotation = Literal["none", "cyclic", "all"]
SandboxMode = Literal["required", "best_effort", "off"]
NonStarters = Literal["play", "leave_out"]
Season = Literal["nightly", "cumulative"]
Penalty = Literal["expel", "substitute"]
Count = Annotated[int, Field(ge=1, le=10**6)]
A_TIME = "a day and a time, such as 2026-06-09 14:20 +08:00"
_A_SPAN = "a time with its unit, such as 15min"
_Deadline = Annotated[datetime, Parsed.by(read_deadline, A_TIME)]
_Grace = Annotated[timedelta, Parsed.by(lambda t: read_span("0min" if t == "0" else t), _A_SPAN)]
_Zone = Annotated[Any, Parsed.by(read_zone, "the name of a time zone")]
_Extensions = Annotated[dict[str, Text], Like("{s1001: 2 days}")]
_LONGEST_ID = 100
_LEAST_MEMORY = 48 * MB  # Python itself needs about half of this


def read_seconds(text: str) -> float | None:
    """A number of seconds that may be zero, unlike a limit."""
    with contextlib.suppress(ValueError):
        return 0.0 if re.fullmatch("0 ?(s|min)?", text) else adapter(Seconds).validate_python(text)
    return None


_Time = Annotated[float, Parsed.by(read_seconds, "a time, such as 10min")]


class LimitKeys(Keys):
    move: Seconds = key("CPU time for one reply", Limits.move)
    first_move: Seconds | None = key("In place of `move`, for a player's first question in a match")
    start: Seconds = key("Time for start-up", Limits.start)
    match: Seconds | None = key("CPU time and sleep in all: 30s, or 100ms a round if that is more")
    build: Seconds = key("Time for compiling", Limits.build)
    memory: Annotated[Bytes, at_least(_LEAST_MEMORY)] = key("Memory at its peak", Limits.memory)
    threads: int = key("How many threads a player may have", Limits.threads, ge=1, le=10_000)
    processes: int = key("How many processes a player may have", Limits.processes, ge=1, le=1000)
    disk: Bytes = key("What a player may add to its folder", Limits.disk)
    log: Annotated[Bytes, at_least(1024)] = key("How much printing is kept", Limits.log)
    questions: dict[str, Seconds] = key("By a question's name, its limit in place of `move`", {})


class ImportKeys(Keys):
    allow: Sequence[str] | None = key("The only installed packages that students may import")
    deny: Sequence[str] = key("Modules that students' own code may not import", [])


def _check_recipe(keys: "PlayerKeys | LeagueKeys") -> None:
    if keys.build and not keys.command:
        keys.node["build"].complain("needs a `command:` that runs what it builds")


def _check_one_of(keys: Keys, usual: str, other: str, meaning: str) -> None:
    if keys.node[usual].is_given and keys.node[other].is_given:
        keys.node[other].complain(f"cannot go with `{usual}`, which is {meaning}")
    elif not keys.node[usual].is_given and not keys.node[other].is_given:
        keys.node[usual].complain(f"is missing; give {meaning}, or `{other}`")


class PlayerKeys(Keys):
    short_for = "path"

    id: Text | None = key("Its id. Without `path`, the one of `submissions` that this adds to")
    path: Text | None = key("A file, folder or archive, a pattern, or builtin:NAME")
    builtin: Text | None = key("A built-in player's name, with no other key beside it")
    player: Text = key("The class, or its file, where there are several", "")
    command: Command = key("A program that speaks the protocol, such as [node, bot.js]", ())
    build: Command = key("A command that is run once first, such as [make]", ())
    replaces: bool = key("Whether `path` replaces the one of `submissions` with this id", False)
    belongs_to: Text | None = key("The student or team whose work it is, where that is in doubt")
    late: bool | None = key("Whether it is late, whatever the download says")
    days_late: float | None = key("How late it is, whatever the download says", ge=0, le=10**4)
    chosen: bool = key("Whether this is the one of a team's submissions that counts", False)

    def check(self) -> None:
        _check_recipe(self)
        node = self.node
        if self.builtin and len(node.mapping) > 1:
            node["builtin"].complain("can have no other key beside it; use `path: builtin:NAME`")
        if self.id and (self.id != one_line(self.id, _LONGEST_ID) or ":" in self.id):
            node["id"].complain(f"must be one line of up to {_LONGEST_ID} letters, with no colon")
        if self.player and self.command:
            node["player"].complain("picks a class, so it cannot go with `command:`")
        if self.days_late is not None and self.late not in (None, self.days_late > 0):
            node["days_late"].complain("contradicts `late`")


class CriterionKeys(Keys):
    """Those of every criterion. A built-in test adds its own in a subclass."""

    model_config = ConfigDict(extra="allow")

    name: Text | None = key("What feedback calls it. By default, its test's name")
    points: Points = key("The points that it is worth", ...)
    test: Text = key("The test that gives the points, such as loads", ...)
    extra: bool = key("Whether its points are left out of the full mark", False)
    requires: Text | None = key("A criterion that must give full points for this one to give any")
    scoring: Text | None = key("A scoring of its own, in place of the league's")


class GrowingPenaltyKeys(Keys):
    per_day: ShareOrPoints | None = key("What each day that has begun costs, such as 10%")
    per_hour: ShareOrPoints | None = key("The same for each hour, in place of `per_day`")
    grace: _Grace = key("How long after the deadline is still on time", timedelta(0))
    at_most: ShareOrPoints | None = key("The most that is taken off, such as 50%")

    def check(self) -> None:
        _check_one_of(self, "per_day", "per_hour", "what a day costs, such as 10%")


class OverrideKeys(Keys):
    points: Points | None = key("The final mark")
    add: float | None = key("Points to add after any late penalty", ge=-(10**6), le=10**6)
    reason: Text = key("A reason, which the student sees", ...)

    def check(self) -> None:
        _check_one_of(self, "points", "add", "the final mark")


_Overrides = Annotated[dict[str, OverrideKeys], Like("{s1002: {points: 80, reason: upheld}}")]


class GradingKeys(Keys):
    criteria: list[CriterionKeys] = key("What points are given for", [])
    margin: ShareOrPoints = key("The margin that is narrow enough: 2%", Deduction(0.02, True))
    time: _Time = key("How long `grade` may spend on further deals: 10min", 600.0)
    due: _Deadline | None = key(f"The deadline: {A_TIME}")
    timezone: _Zone | None = key("Where the course is, such as America/New_York")
    late_penalty: ShareOrPoints | GrowingPenaltyKeys = key("What lateness costs, such as 10%")
    extensions: _Extensions = key("By student or team, a length such as 2 days, or a time", {})
    excused: Sequence[Text] = key("The ids of students who get no mark", ())
    reviewed: Sequence[Text] = key("The students or teams whose flags you have dealt with", ())
    overrides: _Overrides = key("By student, a change to the mark", {})
    earlier: list[Text] = key("Downloads or folders of earlier years, to look for copies in", [])
    coaching: bool = key("Whether feedback lists a player's costliest decisions", True)


class PracticeKeys(Keys):
    untried: Sequence[str] = key("The criteria of the real rubric that this one lacks", ())


class PublicKeys(Keys):
    """The keys that go into the students' kit and the autograder, with all that is under them."""

    game: Text = key("blackjack, highlow, a plugin's game, or openspiel:NAME", ...)
    rounds: int | None = key("The rounds in each match", ge=1, le=10**8)
    chips: int | None = key("What each player starts with", ge=-(10**12), le=10**12)
    limits: LimitKeys = key("What each player may use in a match", LimitKeys.model_construct())
    preload: Sequence[str] = key("Python packages to import once for all matches", [])
    on_invalid_move: Penalty = key("`substitute` plays the safe move", "expel")
    on_timeout: Penalty = key("`substitute` plays a proposal or the safe move", "expel")
    on_exception: Penalty = key("`substitute` plays the safe move", "expel")
    max_substitutions: int | None = key("How many a seat may have in a match", ge=0)
    imports: ImportKeys = key("What students' Python may import", ImportKeys.model_construct())
    rotation: Rotation = key("The orders of the seats to play each deal in", "cyclic")
    build: Command = key("Builds each submission that `command` runs", ())
    command: Command = key("Runs each submission that is not Python or Java", ())

    def for_students(self) -> dict[str, Any]:
        """These keys and none of a subclass, as a league file would write them."""
        return self.model_dump(mode="json", include={*PublicKeys.model_fields}, exclude_none=True)


class LeagueKeys(PublicKeys):
    """A league file for cutcard. Paths are relative to the file."""

    model_config = ConfigDict(extra="allow")

    name: Text | None = key("Shown in standings and feedback. By default, the file's name")
    plugins: list[Text] = key("Local plugin files", [])
    seats: int | None = key("The players at a table. By default, the game's most")
    rules: dict[str, Any] = key("The game's own options, which `cutcard games` lists", {})
    sandbox: SandboxMode = key("`best_effort` runs players even where it is lacking", "required")

    schedule: Text | None = key("Who meets whom: round_robin, or gauntlet with `grading`")
    scoring: Text | None = key("What the players are ranked by. By default, the game's choice")
    deals: Count | None = key("How many each table plays: 1, or 20 and more in a graded gauntlet")
    seed: Text | None = key("Any text. If it is left out, one is drawn and kept with the results")
    non_starters: NonStarters | None = key("Whether entries that cannot start are given matches")
    season: Season = key("`cumulative` counts the matches of earlier runs too", "nightly")

    contestants: list[PlayerKeys] = key("Paths, patterns such as players/*.py, or builtin:NAME", [])
    opponents: list[PlayerKeys] = key("Who takes the other seats in a gauntlet", [])
    practice_opponents: list[PlayerKeys] = key("Your players that the kit may give away", [])
    submissions: Text | None = key("A download or a folder, with an entry for each student")
    zip_password: Text | None = key("For submissions that are encrypted")

    roster: Text | None = key("A sheet that lists the students")
    teams: Text | None = key("A sheet that says who is in which team, or the word roster")
    grading: GradingKeys | None = key("The rubric")
    practice: PracticeKeys | None = key("Written by `cutcard kit`, for a student's own practice")

    def check(self) -> None:
        _check_recipe(self)
