"""Whatever a person should hear of, as data. It becomes a sentence only when it is shown.

    Note.of("renamed", "renamed {old} to {new}", old="Bot.PY", new="Bot.py")

Code and tests go by a note's code and facts, so its wording may change at any time.
"""

import json
import string
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from typing import Any, Self

from .text import amount, count, duration, listing, size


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
    def of(cls, code: str, wording: str, /, **facts: Any) -> Self:
        """The facts go through JSON, so that a note equals itself after it has been stored."""
        return cls(code, wording, json.loads(json.dumps(facts)))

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
