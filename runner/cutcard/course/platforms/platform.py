"""What each platform's module provides."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from cutcard.course.class_list import Member
from cutcard.course.work import Work

from .uploads import Part, Upload

# Gives those of some ids that the teacher's sheets list. It reads files, so call it sparingly.
Enrolled = Callable[[Collection[str]], Collection[str]]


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

    def renamed(self, parts: Sequence[Part]) -> Sequence[Part]:
        """The parts under names that fit its pattern, where it stores some under others."""
        return parts

    @abstractmethod
    def work(self, uploads: list[Upload], enrolled: Enrolled) -> Iterable[Work]:
        """Gives none if the names only happen to fit."""

    def feedback(self, students: Sequence[Member]) -> Iterable[FeedbackFile] | None:
        """None if it takes no upload of feedback."""
        return None
