"""Blackboard: Assignment File Download, and the Grade Center's download and upload."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cutcard.core.notes import Note
from cutcard.core.text import one_line
from cutcard.course.roster import Roster
from cutcard.course.text import decode
from cutcard.course.times import read_time
from cutcard.course.work import Arrival, Origin, Work

from .book import Book, the_number
from .platform import Enrolled, Part, Platform, Upload, grouped, named, work_of

_STUDENT = re.compile(r"(?m)^\W?Name: (.*) \((\S+)\)")
_COLUMN = re.compile(r".*\| ?\d+")
_COMPUTED = re.compile(r"(weighted )?total \[|overall grade", re.IGNORECASE)


class Blackboard(Platform):
    name = "Blackboard"
    pattern = re.compile(
        r"(?P<head>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
    )

    def renamed(self, parts: Sequence[Part]) -> list[Part]:
        """Restore the names of files that Blackboard renamed.

        Only a receipt says whose they are.
        """
        names: dict[str, set[str]] = {}
        for found, part in named(parts, self.pattern):
            if found["file"] is None:
                # The student's comments come before the list, and may imitate it.
                listed = _receipt(part).rpartition("\nFiles:")[2]
                for original, stored in re.findall(
                    r"Original filename: (.+?)\s+Filename: (.+)", listed
                ):
                    name = f"{part.name.removesuffix('.txt')}_{original}"
                    names.setdefault(stored.strip(), set()).add(name)

        def proper(part: Part) -> Part:
            claims = names.get(part.name, set())
            if len(claims) != 1 or part.is_folder or self.pattern.fullmatch(part.name):
                return part
            return replace(part, name=min(claims))

        return list(map(proper, parts))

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
            # An attempt with only a comment does not withdraw the work before it.
            last = max((bool(found["file"]), found["time"]) for found, _ in own)[1]
            files = [(f["file"], part) for f, part in own if f["time"] == last and f["file"]]
            student, id_ = people.get(head, (None, head.removeprefix(assignment)))
            attempts = len({found["time"] for found, _ in own})
            wording = "took the last of {number} attempts that has a file"
            last_of = Note.of("last_attempt", wording, number=attempts).for_student()
            yield work_of(
                Origin(self.name, id_, longer_ids=tuple(head[cut:] for cut in cuts)),
                files,
                student,
                Arrival(submitted=read_time("{}-{}-{} {}:{}:{}".format(*last.split("-")))),
                [last_of] if attempts > 1 else [],
            )


def _receipt(part: Part) -> str:
    return decode(part.peek(2**20)).text


class BlackboardBook(Book):
    platform = Blackboard.name
    states_maximum = True

    @classmethod
    def recognises(cls, roster: Roster) -> bool:
        return any(map(_COLUMN.fullmatch, roster.sheet.titles))

    def assignments(self, league: str) -> list[int]:
        titles = enumerate(self.sheet.titles)
        own = [n for n, title in titles if _COLUMN.fullmatch(title) and not _COMPUTED.match(title)]
        return sorted({*own, *super().assignments(league)})

    def maximum(self, column: int) -> float | None:
        return the_number(re.findall(r"(?i)Total Pts: ?([\d.,]+)", self.sheet.titles[column]))

    def instructions(self, column: int) -> Iterator[Note]:
        if set(self.assignments("")) - {column}:
            wording = "Upload only this column, since the others may be out of date"
            yield Note.of("upload_one_column", wording)
