"""What each platform's module provides, and the uploads from which it makes a student's work."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cutcard.core.text import Note
from cutcard.course.class_list import Member, Work
from cutcard.course.grouping import gathered
from cutcard.programs.entry import Entry
from cutcard.programs.intake.files import Item, Unreadable, id_from_name

GROUP = "group-"  # starts the id of a submission that has a group's number
# Gives those of some ids that the teacher's sheets list. It reads files, so call it sparingly.
Enrolled = Callable[[Collection[str]], Collection[str]]


@dataclass(frozen=True)
class Part:
    """A file or folder at the top of a download."""

    name: str
    items: Callable[[], Iterable[Item]]  # the file itself, or all that is in the folder
    children: Callable[[], list["Part"]]
    is_folder: bool
    path: Path | None = None  # if it is on disk

    def read(self, most: int) -> bytes:
        items = [] if self.is_folder else [item for item in self.items() if not item.is_link]
        return items[0].read(most) if items else b""

    def peek(self, most: int) -> bytes:
        """The same, but nothing if it cannot be read."""
        try:
            return self.read(most)
        except (Unreadable, OSError):
            return b""


Upload = tuple[re.Match[str], Part]  # a part, and its name as a platform's pattern reads it


def named(parts: Iterable[Part], pattern: re.Pattern[str]) -> list[Upload]:
    return [(found, part) for part in parts if (found := pattern.fullmatch(part.name))]


def grouped(uploads: Iterable[Upload], field: str) -> dict[str, list[Upload]]:
    return gathered((found[field], (found, part)) for found, part in uploads)


def entry_of(id_: str, files: Iterable[tuple[str, Part]], repairs: Iterable[Note] = ()) -> Entry:
    """`files` are parts, each with the name that the student gave it."""
    given = list(files)
    school_ids = [n for name, _ in given for n in re.findall(r"(?i)\b[a-z]?\d{6,}\b", name)]
    id_, items = id_from_name(id_, is_folder=True), partial(items_in, given)
    path = given[0][1].path if given else None
    return Entry(id_, items=items, path=path, repairs=tuple(repairs), other_ids=tuple(school_ids))


def items_in(files: Iterable[tuple[str, Part]]) -> Iterator[Item]:
    for name, part in files:
        for item in part.items():
            yield item if part.is_folder else replace(item, name=name or item.name)


class FeedbackFile(NamedTuple):
    """One file of a feedback upload."""

    name: str
    readers: Sequence[str]  # the students who will see it
    private: bool = False  # no team-mate can see it
    pack: Callable[[bytes], bytes] = bytes
    may_not_open: bool = False  # it will be named after a file that is not text


class Platform(ABC):
    name: str
    pattern: re.Pattern[str]  # of the names at the top of its download
    own_files: tuple[str, ...] = ()  # that it puts there, and are nobody's work

    def renamed(self, parts: Sequence[Part]) -> Iterable[Part]:
        """The parts under names that fit its pattern, where it stores some under others."""
        return parts

    @abstractmethod
    def work(self, uploads: list[Upload], enrolled: Enrolled) -> Iterable[Work]:
        """Gives none if the names only happen to fit."""

    def feedback(self, students: Sequence[Member]) -> Iterable[FeedbackFile] | None:
        """None if it takes no upload of feedback."""
        return None
