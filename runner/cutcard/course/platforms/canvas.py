"""Canvas: Download Submissions, the gradebook's export and import, and Re-Upload Submissions."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from cutcard.core.text import Note, one_line
from cutcard.course.class_list import Arrival, Member, Origin, Work
from cutcard.course.grouping import gathered
from cutcard.course.names import words_of
from cutcard.course.roster import TITLES, Roster
from cutcard.course.sheets import Changes
from cutcard.programs.intake.archives import zip_of

from .book import Book, Marks, has_maximums, the_number
from .platform import GROUP, Enrolled, FeedbackFile, Part, Platform, Upload, entry_of, grouped

_AFTER_THE_NAME = (
    r"_(?P<id>(?(name)\d+|[A-Za-z0-9]+))"
    r"_(?:(?P<attachment>\d+)_(?P<file>.+)|(?:text|link)\.html)"
)
# A group's name keeps a number at its end, so team_1_101_9001_a.py can be read in two ways.
_WITH_A_NUMBERED_GROUP = re.compile(r"(?P<name>.+?_\d+)(?P<late>)(?P<early>)" + _AFTER_THE_NAME)
_REUPLOAD = re.compile(r"(?:-\d{1,2})+(?=\.|$)")
_UUID = re.compile(r"-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(?=\.|$)")  # after many re-uploads
_MUST_BE_RENAMED = re.compile(r"\.(py|java|class|zip|tar|gz|tgz)\b", re.IGNORECASE)
_READABLE = re.compile(r"\.(txt|py|java|zip)$", re.IGNORECASE)
_CANNOT_HOLD_TEXT = re.compile(
    r"\.(pdf|docx?|pptx?|xlsx?|odt|png|jpe?g|class|jar|tar|t?gz|bz2|xz|rar|7z)$", re.IGNORECASE
)
_ASSIGNMENT = re.compile(r".* \(\d+\)")
_COMPUTED = re.compile(r"(current|final) (score|points|grade)", re.IGNORECASE)


class Canvas(Platform):
    name = "Canvas"
    pattern = re.compile(
        r"(?:(?P<early>LATE_)?anon|(?P<name>.+?)(?P<late>_LATE|_late)?)" + _AFTER_THE_NAME
    )

    def work(self, uploads: list[Upload], enrolled: Enrolled) -> Iterator[Work]:
        uploads, doubts = _settle_numbered_groups(uploads, enrolled)
        students = grouped(uploads, "id")
        repeats = len({found["file"] for found, _ in uploads}) < len(uploads)
        if len(students) == 1 and len(uploads) > 1 and (repeats or len(min(students)) < 3):
            return  # plain names such as lab_6_1001_player.py, which would all become one student
        groups = _groups(uploads)
        for id_, own in students.items():
            yield replace(_work(id_, own), team=groups.get(id_), doubts=doubts.get(id_, ()))

    def feedback(self, students: Sequence[Member]) -> Iterator[FeedbackFile]:
        """Canvas attaches a file to a submission, and shows it to the whole of a group."""
        files: dict[tuple[str, str], tuple[str, dict[str, None]]] = {}  # with names and readers
        for student in students:
            for origin in student.origins:
                if origin.attachment and _is_shown(origin, student):
                    start = "anon" if origin.anonymous else "feedback"
                    name = f"{start}_{origin.owner}_{origin.attachment[0]}_feedback.txt"
                    key = origin.attachment if student.team else (name, origin.attachment[1])
                    _, readers = files.setdefault(key, (name, {}))
                    readers[student.id] = None
        # The student sees it under the name that was handed in, so it must be of that kind.
        for (_, shown_as), (name, readers) in files.items():
            is_binary = bool(_CANNOT_HOLD_TEXT.search(shown_as))
            pack = partial(_of_its_kind, shown_as.lower())
            yield FeedbackFile(name, list(readers), pack=pack, may_not_open=is_binary)


def _settle_numbered_groups(
    uploads: list[Upload], enrolled: Enrolled
) -> tuple[list[Upload], dict[str, tuple[Note, ...]]]:
    """The uploads with the right reading of each name, and by id the doubts that remain."""
    others = {}
    for found, part in uploads:
        other = _WITH_A_NUMBERED_GROUP.fullmatch(part.name)
        if other and other["name"] == f"{found['name']}_{found['id']}":
            others[part.name] = other
    if not others:
        return uploads, {}
    known = enrolled({found["id"] for found in (*others.values(), *(f for f, _ in uploads))})
    settled = []
    doubts: dict[str, tuple[Note, ...]] = {}
    for found, part in uploads:
        other = others.get(part.name, found)
        if (found["id"] in known) != (other["id"] in known):
            found = found if found["id"] in known else other
        elif other is not found:
            is_group = len(found["id"]) < 3 <= len(other["id"])  # few users have so short an id
            found, other = (other, found) if is_group else (found, other)
            if is_group or other["id"] in known:
                facts = {"file": one_line(part.name), "id": found["id"], "other": other["id"]}
                doubts[found["id"]] = (Note.of("group_or_id", **facts),)
        settled.append((found, part))
    return settled, doubts


def _groups(uploads: list[Upload]) -> dict[str, str]:
    """Where a group's members are graded individually, each has the group's very attachment."""
    groups: dict[str, str] = {}
    for number, sharing in grouped(uploads, "attachment").items():
        ids = {found["id"] for found, _ in sharing}
        if number and len(ids) > 1:
            files = {(found["file"], part.peek(2**24)) for found, part in sharing}
            if len(files) == 1:  # or else these are plain names, and the number is a homework's
                groups |= dict.fromkeys(ids, f"{GROUP}{number}")
    return groups


def _work(id_: str, own: list[Upload]) -> Work:
    files: dict[str, Part] = {}
    repairs = []
    names = [found["file"] or "" for found, _ in own]
    stripped = [_REUPLOAD.sub("", name) for name in names]
    reuploaded = {_UUID.sub("", name) for name in names if _UUID.search(name)}
    for found, part in sorted(own, key=lambda each: int(each[0]["attachment"] or 0)):
        name = found["file"] or "text.html"
        proper = _REUPLOAD.sub("", _UUID.sub("", name) if len(own) > 1 else name)
        if proper not in names and stripped.count(proper) > 1 and proper not in reuploaded:
            proper = name  # part-1.py and part-2.py may be two different files
        if not _MUST_BE_RENAMED.search(proper):  # data may really be called table-1.csv
            files[name] = part
        facts = {"name": one_line(name), "proper": one_line(proper)}
        if proper in files and files[proper] is not part:
            repairs.append(Note.of("later_upload", **facts).for_student())
        elif proper != name:
            repairs.append(Note.of("upload_renamed", **facts))
        files[proper] = part
    late = any(found["late"] or found["early"] for found, _ in own)
    student = one_line(own[0][0]["name"] or "") or None
    # Feedback comes back under this file's name, so one that can hold text is best.
    numbered = sorted((found["attachment"], found["file"]) for found, _ in own if found["file"])
    readable = [each for each in numbered if _READABLE.search(each[1])]
    possible = [each for each in numbered if not _CANNOT_HOLD_TEXT.search(each[1])]
    attachment = next(iter(readable or possible or numbered), None)
    origin = Origin(Canvas.name, id_, attachment, anonymous=student is None)
    return Work(entry_of(id_, files.items(), repairs), student, Arrival(late), (origin,))


def _is_shown(origin: Origin, student: Member) -> bool:
    if origin.is_from(student.id):
        return True
    # A group assignment's download has the group's name in place of the student's.
    team = "".join(words_of(student.team or ""))
    return bool(team and student.work and team == "".join(words_of(student.work.student or "")))


def _of_its_kind(name: str, text: bytes) -> bytes:
    if not name.endswith(".ipynb"):
        return zip_of({"feedback.txt": text}) if name.endswith(".zip") else text
    source = text.decode().splitlines(keepends=True)
    cell = {"cell_type": "raw", "metadata": {}, "source": source}
    notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(notebook, indent=1).encode()


class CanvasBook(Book):
    platform = Canvas.name
    excused = "EX"

    @classmethod
    def recognises(cls, roster: Roster) -> bool:
        titles = roster.titles
        if "id" not in titles:
            return False
        split = titles[:2] == ["lastname", "firstname"]
        if split and any(map(_ASSIGNMENT.fullmatch, roster.sheet.titles)):
            return True
        return titles[:2] == ["student", "id"] or bool({"sisuserid", "sisloginid"} & {*titles})

    def check(self, title: str) -> None:
        if _COMPUTED.search(title):
            raise self.sheet.header_error(f"Canvas ignores a column called {title} on import")

    def assignments(self, league: str) -> list[int]:
        return [n for n, title in enumerate(self.sheet.titles) if _ASSIGNMENT.fullmatch(title)]

    def maximum(self, column: int) -> float | None:
        """The column's maximum. In any language, it is in a row above the first student."""
        top = self.roster.students[0].rows[0].line
        return the_number(x[column] for x in self.sheet.rows if x.line < top or has_maximums(x))

    def write(self, changes: Changes, column: int) -> bytes:
        naming = [n for n, x in enumerate(self.roster.titles) if x in TITLES["canvas_students"]]
        return self.sheet.filled(changes, {*naming, self.roster.column, column})

    def steps(self, marks: Marks) -> Iterator[Note]:
        cells = ((team, marks.cells.get(id_, "")) for id_, team in marks.teams.items())
        # An excusal is always one student's.
        of_team = gathered((team, cell) for team, cell in cells if cell.upper() != self.excused)
        if split := [team for team, own in of_team.items() if len(set(own)) > 1]:
            yield Note.of("marks_differ_in_group", teams=split)
        if marks.penalised:
            yield Note.of("penalised_twice", ids=marks.penalised)
