"""Blackboard: Assignment File Download, and the Grade Center's download and upload."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property

from cutcard.core.text import Note, one_line, worded
from cutcard.course.class_list import Arrival, Origin, Work, is_for_people
from cutcard.course.roster import BLACKBOARD_COLUMN, Roster
from cutcard.course.sheets import Changes, decode
from cutcard.course.times import read_time

from .book import Book, the_number
from .platform import Enrolled, Part, Platform, Upload, entry_of, grouped, named

# Blackboard translates its words, so these go by the punctuation around them.
_STUDENT = re.compile(r"(?m)^[^:\n]+: (.*) \((\S+)\)")
_HEADING = re.compile(r"\n\S[^:\n]*:(?=\s*\n)")
_RENAMING = re.compile(r"(?m)^[^:\n]+: (.+?)\s*\n[^:\n]+: (.+)")
_MAXIMUM = re.compile(r"\[[^\[:]*: ?(?P<up_to>[^\[\d]*)(?P<points>\d[\d., ]*)[^\[]*$")


class Blackboard(Platform):
    name = "Blackboard"
    pattern = re.compile(r"(?P<head>.+?)_[^\d_]+_(?P<time>\d{4}(-\d\d){5})(?:_(?P<file>.+)|\.txt)")

    def renamed(self, parts: Sequence[Part]) -> Iterator[Part]:
        """Restore the names of files that it renamed. Only a receipt says whose they are."""
        names: dict[str, set[str]] = {}
        for found, part in named(parts, self.pattern):
            if found["file"] is None:
                # The student's comments come before the list, and may imitate it.
                listed = _HEADING.split(_receipt(part))[-1]
                for original, stored in _RENAMING.findall(listed):
                    name = f"{part.name.removesuffix('.txt')}_{original}"
                    names.setdefault(stored.strip(), set()).add(name)
        for part in parts:
            claims = names.get(part.name, set())
            stays = len(claims) != 1 or part.is_folder or self.pattern.fullmatch(part.name)
            yield part if stays else replace(part, name=min(claims))

    def work(self, uploads: list[Upload], enrolled: Enrolled) -> Iterator[Work]:
        # The head is the assignment's name and the username, and either may hold underscores.
        heads = grouped(uploads, "head")
        people: dict[str, tuple[str, str]] = {}  # for a head with a receipt, a name and a username
        for found, part in uploads:
            who = None if found["file"] else _STUDENT.search(_receipt(part))
            if who and found["head"].endswith(f"_{who[2]}"):
                people[found["head"]] = one_line(who[1]), who[2]
        shared = os.path.commonprefix(list(heads))  # noqa: RUF071 (these are not paths)
        assignments = {head.removesuffix(username) for head, (_, username) in people.items()}
        assignment = assignments.pop() if len(assignments) == 1 else shared[: shared.rfind("_") + 1]
        cuts = [n + 1 for n, letter in enumerate(assignment[:-1]) if letter == "_" and not people]

        for head, own in heads.items():
            student, id_ = people.get(head, (None, head.removeprefix(assignment)))
            origin = Origin(self.name, id_, longer_ids=tuple(head[cut:] for cut in cuts))
            yield _work(origin, student, own)


def _work(origin: Origin, student: str | None, own: list[Upload]) -> Work:
    """An attempt with only a comment or a write-up does not withdraw the code before it."""
    attempts = sorted(grouped(own, "time"))
    uploads = sorted((each for each in own if each[0]["file"]), key=lambda each: each[0]["time"])
    last = uploads[-1][0]["time"] if uploads else attempts[-1]
    code = max((f["time"] for f, _ in uploads if not is_for_people(f["file"])), default=last)
    files = {found["file"]: part for found, part in uploads if found["time"] >= code}
    arrival = Arrival(submitted=_time(last), code_submitted=None if code == last else _time(code))
    last_of = Note.of("last_attempt", number=len(attempts)).for_student()
    entry = entry_of(origin.owner, files.items(), [last_of] if len(attempts) > 1 else [])
    return Work(entry, student, arrival, (origin,))


def _time(stamp: str) -> datetime | None:
    return read_time("{}-{}-{} {}:{}:{}".format(*stamp.split("-")))


def _receipt(part: Part) -> str:
    return decode(part.peek(2**20))[0]


class BlackboardBook(Book):
    platform = Blackboard.name

    @classmethod
    def recognises(cls, roster: Roster) -> bool:
        has_its_titles = {"username", "lastaccess", "availability"} <= {*roster.titles}
        return has_its_titles or any(map(BLACKBOARD_COLUMN.fullmatch, roster.sheet.titles))

    def check(self, title: str) -> None:
        """An upload skips a calculated column, and adds a new one as text that is worth nothing."""
        if not _takes_marks(title):
            raise self.sheet.header_error(worded("takes_no_marks", title=title))

    def assignments(self, league: str) -> list[int]:
        return [n for n, title in enumerate(self.sheet.titles) if _takes_marks(title)]

    def is_mark(self, text: str, column: int) -> bool:
        """In another language, Needs Grading is the phrase that most of the class has."""
        if re.fullmatch(r"\D{3,}", text) and not _is_english(self.sheet.titles[column]):
            return 2 * self._counts[column, text] <= len(self.roster.students)
        return super().is_mark(text, column)

    @cached_property
    def _counts(self) -> Counter[tuple[int, str]]:
        return Counter(cell for row in self.sheet.rows for cell in enumerate(row.texts))

    def maximum(self, column: int) -> float | None:
        title = self.sheet.titles[column]
        found = _MAXIMUM.search(title)
        # Three digits after a separator are thousands, but for a decimal point in English.
        thousands = r"[, ](?=\d{3}\b)" if _is_english(title) else r"[,. ](?=\d{3}\b)"
        return the_number([re.sub(thousands, "", found["points"].strip())]) if found else None

    def write(self, changes: Changes, column: int) -> bytes:
        titles = self.sheet.titles
        first = next(n for n, title in enumerate(titles) if BLACKBOARD_COLUMN.fullmatch(title))
        return self.sheet.filled(changes, {*range(first), self.roster.column, column})


def _takes_marks(title: str) -> bool:
    """A calculated column is worth "up to" some points."""
    found = _MAXIMUM.search(title)
    return bool(BLACKBOARD_COLUMN.fullmatch(title)) and not (found and found["up_to"])


def _is_english(title: str) -> bool:
    return "[total pts" in title.lower()
