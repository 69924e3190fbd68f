"""What cutcard tells a person: errors, notes and progress, and the words that they are made of.

A player's error is a fault instead. A note is data, and becomes a sentence only when it is shown.
Code and tests go by its code and facts, so its wording may change at any time.
"""

import difflib
import json
import re
import string
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from typing import Any, Self

from cutcard.wording import wordings

from .faults import FaultKind, Substitutions
from .steps import Move, Tell, plain

# Control codes but tab and newline; Unicode's line breaks and direction overrides; surrogates.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
Progress = Callable[[str, int, int], None]  # what is being done, how many are done, out of how many


def printable(text: str) -> str:
    """`text`, with escapes for characters that could control a terminal or fail to encode."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str, most: int = 200) -> str:
    return shorten(printable(" ".join(text.split())), most)


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def as_json(value: object, most: int = 300) -> str:
    try:
        return shorten(printable(json.dumps(value, ensure_ascii=False, default=plain)), most)
    except (RecursionError, ValueError):
        return "a value too large to show"


def describe_step(step: Tell | Move) -> str:
    """A step in the protocol's own terms, for any game."""
    name, fields = (
        (step.name, step.data) if isinstance(step, Tell) else (step.ask.name, step.ask.view)
    )
    call = f"{name}({', '.join(f'{key}={as_json(value)}' for key, value in fields.items())})"
    if isinstance(step, Tell):
        return call
    why = "no legal answer, so " if step.forced else ""
    return f"{call} -> {why}{as_json(step.answer)}"


def suggest(word: str, known: Iterable[str]) -> str:
    """The end of an error about an unknown `word`: the nearest known one, or else all of them."""
    choices = sorted(known)
    lowered = {choice.lower(): choice for choice in choices}
    if nearest := difflib.get_close_matches(word.lower()[:100], lowered, n=1):
        return f"did you mean {lowered[nearest[0]]}?"
    return f"choose from {listing(choices)}" if choices else "there are none to choose from"


def listing(items: Iterable[str], most: int = 25) -> str:
    shown = list(items)
    if len(shown) > most:
        shown[most:] = ["..."]
    return ", ".join(shown)


def count(number: int, noun: str) -> str:
    plural = noun + ("es" if noun.endswith(("ch", "s")) else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def amount(number: float, sign: bool = False) -> str:
    """12, 12.5 or 1,000,000, never 12.0 or 1e+06."""
    return f"{number:{'+' if sign and number else 'z'},.2f}".rstrip("0").rstrip(".")


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.3g} ms"
    if seconds < 120:
        return f"{seconds:.3g} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} hours"


def size(number: float) -> str:
    return f"{number / 2**20:.4g} MB" if number >= 2**20 else f"{number / 2**10:.4g} KB"


def outcome(change: float) -> str:
    """Words that follow a player's name."""
    return f"{'wins' if change > 0 else 'loses'} {amount(abs(change))}" if change else "breaks even"


def walkover(expelled: Collection[int], names: Mapping[int, str], counts: bool = True) -> str:
    """Why a round was not played to its end."""
    gone = " and ".join(names[seat] for seat in expelled)
    why = f"since {gone} {'was' if len(expelled) == 1 else 'were'} expelled"
    left = " and ".join(name for seat, name in names.items() if seat not in expelled)
    if left and counts:
        return f"It is a walkover for {left}, {why}."
    return f"Play stops, {why}." + (f" The match does not count for {left}." if left else "")


def moves_in(substitutions: Collection[Substitutions]) -> str:
    """Such as "3 invalid moves", or "3 moves" if there were other causes too."""
    kinds = {fault.kind for each in substitutions for fault in each.examples}
    noun = "invalid move" if kinds == {FaultKind.INVALID_MOVE} else "move"
    return count(sum(each.count for each in substitutions), noun)


class CutcardError(Exception):
    """An error whose message is complete as it stands, so that no traceback is needed."""


class ConfigError(CutcardError):
    """The command line or the league file is wrong. Raised before any match."""


class RunnerError(CutcardError):
    """The runner, the machine or a plugin failed."""


class DiskFull(RunnerError):
    """Players cannot have the room that they are allowed, so no match can be trusted."""


class GameError(RunnerError):
    """A game failed in one match. The other matches still count."""

    def __init__(self, message: str, seats: Iterable[int] = ()) -> None:
        super().__init__(message)
        self.seats = list(seats)  # that may have caused it; if there are none, any may have
        self.answers = ""  # that the players had given, which another try must use


class Audience(StrEnum):
    TEACHER = auto()  # or whoever typed the command
    STUDENT = auto()  # the note's subject; the teacher may see it too


@dataclass(frozen=True)
class Note:
    code: str
    wording: str = field(compare=False)  # our own text, with a {field} for each fact that it shows
    facts: dict[str, Any] = field(default_factory=dict, hash=False)
    subject: str = ""  # the id of a student or an entrant, unless it is about the whole league
    audience: Audience = Audience.TEACHER
    urgent: bool = False  # whether the teacher has something to decide

    @classmethod
    def of(cls, code: str, wording: str = "", /, **facts: Any) -> Self:
        """Its wording is in wording.toml, unless it is given."""
        # The facts go through JSON, so that a note equals itself after it has been stored.
        return cls(code, wording or wordings()["notes"][code], json.loads(json.dumps(facts)))

    def about(self, subject: str) -> Self:
        return replace(self, subject=subject)

    def for_student(self) -> Self:
        return replace(self, audience=Audience.STUDENT)

    def to_decide(self) -> Self:
        return replace(self, urgent=True)

    @property
    def text(self) -> str:
        return _Wording().format(self.wording, **{"subject": self.subject} | self.facts)

    def __str__(self) -> str:
        return self.text


class _Wording(string.Formatter):
    """As `str.format`, with {n:count match}, {x:amount}, {t:duration} and {b:size} besides.

    A list is joined by commas. {ids:5} shows only five of it, and {ids:or} joins it by that word.
    """

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, list) and format_spec in ("and", "or"):
            return f" {format_spec} ".join(map(str, value))
        if isinstance(value, list):
            return listing(map(str, value), int(format_spec or 25))
        if format_spec.startswith("count "):
            return count(value, format_spec.removeprefix("count "))
        if style := _STYLES.get(format_spec):
            return style(value)
        return format(value, format_spec)


_STYLES: dict[str, Callable[[float], str]] = {"amount": amount, "duration": duration, "size": size}


def worded(key: str, /, **facts: object) -> str:
    """One of the messages in wording.toml. Its fields take the same formats as a note's."""
    return _Wording().format(wordings()["messages"][key], **facts)


class Notes:
    """Collects notes in order, each once. `listener` hears of each as it comes."""

    def __init__(self, listener: Callable[[Note], None] = lambda _: None) -> None:
        self._listener = listener
        self._notes: dict[Note, None] = {}

    def add(self, *notes: Note) -> None:
        for note in notes:
            if note not in self._notes:
                self._notes[note] = None
                self._listener(note)

    def __iter__(self) -> Iterator[Note]:
        return iter(self._notes)


@dataclass(frozen=True)
class Context:
    jobs: int = 1
    cluster: str | None = None  # the address of a Dask scheduler
    progress: Progress = lambda *_: None
    notes: Notes = field(default_factory=Notes)

    def __post_init__(self) -> None:
        if self.jobs < 1:
            raise ConfigError(f"jobs must be at least 1, not {self.jobs}")
