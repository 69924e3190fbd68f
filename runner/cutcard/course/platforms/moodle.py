"""Moodle: Download all submissions, the grading worksheet, and the zip of feedback files."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta

from cutcard.core.text import Note, listing, one_line, worded
from cutcard.course.class_list import Member, Origin, Work
from cutcard.course.grouping import gathered
from cutcard.course.roster import Roster
from cutcard.course.times import REST_OF_A_MINUTE, read_span

from .book import Book, Marks, the_number
from .platform import Enrolled, FeedbackFile, Platform, Upload, entry_of, grouped

_STATUS = re.compile(r"Submitted for grading|No submission|Draft|Reopened", re.IGNORECASE)
_LATE = re.compile(r"(\d[\w ]{0,40}) late\b")
_FEEDBACK = re.compile(r"feedback|comment|komment|coment", re.IGNORECASE)


class Moodle(Platform):
    name = "Moodle"
    pattern = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")

    def work(self, uploads: list[Upload], enrolled: Enrolled) -> Iterator[Work]:
        for id_, own in grouped(uploads, "id").items():
            entry = entry_of(id_, [(found["file"], part) for found, part in own])
            yield Work(entry, one_line(own[0][0]["name"]), origins=(Origin(self.name, id_),))

    def feedback(self, students: Sequence[Member]) -> Iterator[FeedbackFile]:
        """Moodle matches feedback by number alone, so a group's file needs the group's number."""
        groups = gathered((x.owner, each.id) for each in students for x in each.origins if x.group)
        for number, members in groups.items():
            yield FeedbackFile(f"Group_{number}_assignsubmission_file_feedback.txt", members)
        # Without Moodle's own download, nothing says whether a team's numbers would be groups'.
        is_known = any(each.origins for each in students) or not any(e.team for e in students)
        for each in students if is_known and not groups else ():
            if each.enrolled and each.id.isdecimal():
                name = f"Participant_{each.id}_assignsubmission_file_feedback.txt"
                yield FeedbackFile(name, [each.id], private=True)


def with_statuses(
    handed_in: Sequence[Work], worksheet: Roster, teams: Mapping[str, str], one_each: bool
) -> Iterator[Work]:
    """The work, with its lateness and any doubt from its owners' Status on the worksheet.

    With `one_each`, the members of a team each keep their own lateness until one work is chosen.
    """
    statuses = {id_: x for id_, x in worksheet.column_titled("status").items() if _STATUS.match(x)}
    of_team = gathered((teams[id_], text) for id_, text in statuses.items() if id_ in teams)
    for work in handed_in:
        own = [statuses[work.student_id]] if work.student_id in statuses else []
        if work.team and (work.owned_by_team or not one_each):
            own = of_team.get(work.team, [])
        yield _with_status(work, own)


def _with_status(work: Work, statuses: list[str]) -> Work:
    if not statuses or work.arrival.late is not None:
        return work
    if all(status.lower().startswith("draft") for status in statuses):
        work = work.doubted(Note.of("moodle_draft"))
    submitted = [status for status in statuses if status.lower().startswith("submitted")]
    late_by = min(map(_late_by, submitted or statuses))
    return replace(work, arrival=replace(work.arrival, late=bool(late_by), late_by=late_by))


def _late_by(status: str) -> timedelta:
    """Moodle's deadline is at the start of its minute, and ours is at the end."""
    found = _LATE.search(status)
    span = read_span(found[1]) if found else None
    return max((span or timedelta(0)) - REST_OF_A_MINUTE, timedelta(0))


class Worksheet(Book):
    """Its titles may be in any language, but its columns are always in one order."""

    platform = Moodle.name
    is_capped = is_for_one_assignment = True

    def __init__(self, roster: Roster) -> None:
        """Refuse an assignment that is marked on a scale.

        Its worksheet lists the scale's labels, one to a line, where the maximum would be.
        """
        super().__init__(roster)
        titles = roster.titles
        for column in range(len(titles) - 1):
            labels = self._common(column).splitlines()
            if titles[column] == "scale" or (len(labels) > 1 and not self._maximums()):
                raise self.sheet.header_error(worded("on_a_scale", labels=listing(labels, 5)))

    @classmethod
    def recognises(cls, roster: Roster) -> bool:
        return bool(roster.prefix)

    def _common(self, column: int) -> str:
        """What a column holds, if that is the same for every student."""
        texts = {student.rows[0][column] for student in self.roster.students}
        return texts.pop() if len(texts) == 1 else ""

    def _maximums(self) -> list[int]:
        titles = list(enumerate(self.roster.titles))[1:]
        titled = [n for n, title in titles if title.startswith("maxim")]
        return titled or [n for n, _ in titles if re.fullmatch(r"\d+[.,]\d+", self._common(n))]

    def assignments(self, league: str) -> list[int]:
        return super().assignments(league) or [n - 1 for n in self._maximums()]

    def maximum(self, column: int) -> float | None:
        titled = [n for n, title in enumerate(self.roster.titles) if title.startswith("maxim")]
        return the_number(each.rows[0][[*titled, column + 1][0]] for each in self.roster.students)

    def comments(self, column: int) -> int | None:
        found = [n for n, title in enumerate(self.sheet.titles) if _FEEDBACK.search(title)]
        last = len(self.sheet.titles) - 1  # where it is, if the assignment has one
        if not found and last > column + 1 and not any(row[last] for row in self.sheet.rows):
            return last
        return found[-1] if found else None

    def steps(self, marks: Marks) -> Iterator[Note]:
        changeable = self.roster.column_titled("gradecanbechanged")
        if locked := [id_ for id_, text in changeable.items() if text == "No"]:
            yield Note.of("grades_locked", ids=locked)
        yield Note.of("upload_worksheet_first")
