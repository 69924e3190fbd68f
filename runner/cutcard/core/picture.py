"""What a web replay draws, as data. All its text is shown as text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Cards:
    cards: Sequence[str | None]  # such as "5D"; None is face down, and other text is its own face
    label: str = ""


@dataclass(frozen=True)
class Grid:
    rows: Sequence[Sequence[str]]  # each cell is a short text; "", " " and "." are empty
    marked: Sequence[tuple[int, int]] = ()  # rows and columns, from 0


@dataclass(frozen=True)
class Stack:
    amount: float
    label: str = ""


@dataclass(frozen=True)
class Text:
    text: str  # one line is a tag, and more are a block in a fixed width


Thing = Cards | Grid | Stack | Text


@dataclass(frozen=True)
class Frame:
    """One moment of a round, which starts with an empty table."""

    caption: str
    show: Mapping[int, Sequence[Thing]] = field(default_factory=dict)  # by seat; 0 is the middle
    seat: int | None = None  # whose moment it is
    step: int | None = None  # the last of the round's steps that it shows; by default, all of them
