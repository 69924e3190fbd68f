"""Brightspace: an assignment's download, the export and import of grades, and feedback files."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from cutcard.core.text import Note, listing, one_line, worded
from cutcard.course.class_list import Arrival, Member, Origin, Work, is_for_people
from cutcard.course.grouping import gathered
from cutcard.course.names import words_of
from cutcard.course.roster import Roster
from cutcard.course.sheets import Changes
from cutcard.course.times import read_time
from cutcard.programs.intake import archives
from cutcard.programs.intake.files import Item, Unreadable, is_document

from .book import Book, Marks, the_number
from .platform import GROUP, Enrolled, FeedbackFile, Platform, Upload, entry_of, grouped, items_in

USER = "user-"  # starts an entry's id, which must never pass for an id of the gradebook
_STUDENT_NUMBER = re.compile(r"[A-Za-z]{0,3}\d{5,}")
_KEYS, _END = ("orgdefinedid", "username"), "End-of-Line Indicator"
_POINTS = re.compile(r".+ Points Grade(?: <.*>)?", re.IGNORECASE)


class Brightspace(Platform):
    name = "Brightspace"
    pattern = re.compile(
        r"(?P<folder>(?P<id>\d+)-(?P<assignment>\d+) - (?P<who>.+?)(?: ?- |_)"
        r"(?P<date>(?:[^\W_]|[., ]){3,30}? \d{4}),? (?P<hour>\d\d?)[:_]?(?P<minute>\d\d)"
        r"(?:\s?(?P<half>[AaPp][Mm]))?)(?:(?P<joint> - |_)(?P<file>.+))?"
    )
    own_files = ("index.html",)

    def work(self, uploads: list[Upload], enrolled: Enrolled) -> Iterator[Work]:
        if len(assignments := grouped(uploads, "assignment")) > 1:
            raise Unreadable(f"it mixes the Brightspace assignments {listing(assignments)}")
        for number, own in grouped(uploads, "id").items():
            attempts = list(grouped(own, "folder").values())
            attempts.sort(key=lambda attempt: _time(attempt[0][0]) or datetime.min)
            yield _work(number, attempts)

    def feedback(self, students: Sequence[Member]) -> Iterator[FeedbackFile]:
        """Brightspace matches feedback files by the names that its download used."""
        origins = [(origin, each.id) for each in students for origin in each.origins]
        readers = gathered((x.prefix, id_) for x, id_ in origins if x.group or x.is_from(id_))
        return (FeedbackFile(f"{prefix}feedback.txt", ids) for prefix, ids in readers.items())


def _time(found: re.Match[str]) -> datetime | None:
    """None if the month is in a language that we do not know."""
    return read_time(f"{found['date']} {found['hour']}:{found['minute']} {found['half'] or ''}")


def _work(number: str, attempts: list[list[Upload]]) -> Work:
    """`attempts` are in order of time, and each has one folder or its several files."""
    last, part = attempts[-1][0]
    group, _, name = one_line(last["who"]).rpartition(" - ")
    if _STUDENT_NUMBER.fullmatch(group):
        group, name = "", f"{group} {name}"
    prefix = last["folder"] + ("/" if part.is_folder else last["joint"] or " - ")
    id_ = f"{GROUP if group else USER}{number}"
    origin = Origin(Brightspace.name, id_, by_name=True, group=group, prefix=prefix)
    files = [(found["file"] or "", part) for attempt in attempts for found, part in attempt]
    arrival = Arrival(submitted=_time(last))
    work = Work(entry_of(id_, files), group or name.replace("_", " "), arrival, (origin,))
    if len(attempts) == 1:
        return work
    if not all(_time(attempt[0][0]) for attempt in attempts):
        work = work.doubted(Note.of("upload_order_guessed"))
    try:
        sources = {n for n, item in _latest(attempts).values() if not is_for_people(item.name)}
    except (Unreadable, OSError):
        sources = set()  # it will be refused when it is read
    if len(sources) > 1:
        work = work.doubted(Note.of("code_from_several_uploads"))
    if sources and max(sources) < len(attempts) - 1:
        code_submitted = _time(attempts[max(sources)][0][0])
        work = replace(work, arrival=replace(arrival, code_submitted=code_submitted))
    repair = Note.of("uploads_joined", number=len(attempts)).for_student()
    entry = replace(work.entry, items=lambda: [item for _, item in _latest(attempts).values()])
    return replace(work, entry=replace(entry, repairs=(repair,)))


def _latest(attempts: list[list[Upload]]) -> dict[str, tuple[int, Item]]:
    """Each file, with the number of its attempt. An attempt may have only what has changed."""
    files: dict[str, tuple[int, Item]] = {}
    for number, attempt in enumerate(attempts):
        items = list(items_in((found["file"] or "", part) for found, part in attempt))
        if any(archives.SUFFIX.search(item.name) for item in items):  # the whole work, again
            files = {name: file for name, file in files.items() if is_document(name)}
        files |= {item.name: (number, item) for item in items}
    return files


def owners(label: str, roster: Roster) -> tuple[list[str], bool]:
    """Those whom a name, perhaps with an id in front, may mean, and whether that is certain."""
    first, _, rest = label.partition(" ")
    by_id, by_rest = roster.with_id(first) if rest else [], roster.named(rest)
    if found := [each for each in by_id if each in by_rest] or roster.named(label):
        return found, len(found) == 1
    # A first name may be somebody's username, but it has a capital and no digit.
    if (first.islower() or re.search(r"\d", first)) and len(found := by_id + by_rest) == 1:
        name = roster.by_key[found[0]].name
        if not name or set(words_of(rest)) & set(words_of(name)):
            return found, True
    words = dict.fromkeys(words_of(label))
    shared = Counter(key for word in words for key in roster.words.find(word))
    most = max(shared.values(), default=0)
    return list(dict.fromkeys([*by_id, *(key for key in shared if shared[key] == most)])), False


class BrightspaceBook(Book):
    platform = Brightspace.name

    @classmethod
    def recognises(cls, roster: Roster) -> bool:
        telling = "endoflineindicator" in roster.titles or "orgdefinedid" in roster.titles
        has_item = any(map(_POINTS.fullmatch, roster.sheet.titles))
        return (telling or has_item) and any(key in roster.titles for key in _KEYS)

    def check(self, title: str) -> None:
        if title in self.sheet.titles and not _POINTS.fullmatch(title):
            raise self.sheet.header_error(worded("not_points", title=title))

    def assignments(self, league: str) -> list[int]:
        return [n for n, title in enumerate(self.sheet.titles) if _POINTS.fullmatch(title)]

    def new_column(self, title: str, points: float) -> dict[int, dict[int, str]]:
        return super().new_column(f"{title} Points Grade <Numeric MaxPoints:{points:g}>", points)

    def maximum(self, column: int) -> float | None:
        return the_number(re.findall(r"(?i)\bMax ?Points: ?([\d.,]+)", self.sheet.titles[column]))

    def write(self, changes: Changes, column: int) -> bytes:
        """Keep only the ids and this column.

        The import must not be given names or emails, and it would overwrite any other item's marks.
        """
        assert self.sheet.header
        kept = [*(n for n, title in enumerate(self.roster.titles) if title in _KEYS), column]
        rows = [self.sheet.header, *(student.rows[0] for student in self.roster.students)]
        cells = [[changes.get(row.line, {}).get(n, row.typed(n)) for n in kept] for row in rows]
        return self.sheet.rewritten([[*cells[0], _END], *([*own, "#"] for own in cells[1:])])

    def steps(self, marks: Marks) -> Iterator[Note]:
        column, cells = marks.column, marks.cells
        most = self.maximum(column) if column < len(self.sheet.titles) else None
        if most and (over := [id_ for id_, x in cells.items() if (the_number([x]) or 0) > most]):
            yield Note.of("may_be_capped", ids=over)
