"""How Canvas, Moodle, Blackboard and Gradescope name the things in a download."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from cutcard.core.encodings import decode
from cutcard.core.text import one_line

from .entry import Entry, Origin
from .files import MOST_BYTES, Item, Repair, Unreadable, id_from_name
from .times import read_time


@dataclass(frozen=True)
class Part:
    """A file or folder at the top of a download."""

    name: str
    items: Callable[[], Iterable[Item]]  # the file itself, or all that is in the folder
    children: Callable[[], list[Part]]
    is_folder: bool
    path: Path | None = None  # if it is on disk

    def text(self, most: int) -> str:
        items = [item for item in self.items() if not item.is_link]
        return decode(items[0].read(most))[0] if items and not self.is_folder else ""


Upload = tuple[re.Match[str], Part]

_CANVAS = re.compile(
    r"(?:(?P<early>LATE_)?anon|(?P<name>.+?)(?P<late>_LATE|_late)?)"
    r"_(?P<id>(?(name)\d+|[A-Za-z0-9]+))"
    r"_(?:(?P<attachment>\d+)_(?P<file>.+)|(?:text|link)\.html)"
)
_MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")
_BLACKBOARD = re.compile(
    r"(?P<head>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
_GRADESCOPE = re.compile(r"submission_(?:\d+|metadata\.yml)")
_GRADESCOPE_METADATA = "submission_metadata.yml"
_REUPLOAD = re.compile(r"(?:-\d{1,2})+(?=\.|$)")
_UUID = re.compile(r"-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(?=\.|$)")  # after many re-uploads
_MUST_BE_RENAMED = re.compile(r"\.(py|java|class|zip|tar|gz|tgz)\b", re.IGNORECASE)
_READABLE = re.compile(r"\.(txt|py|java|zip)$", re.IGNORECASE)


def recognise(parts: Sequence[Part]) -> tuple[str | None, list[Entry], list[Part]]:
    """The platform if there is one, its students, and the parts that it did not name."""
    parts = _with_names_from_receipts(parts)
    platforms = [
        ("Moodle", _named(parts, _MOODLE), _moodle),
        ("Blackboard", _named(parts, _BLACKBOARD), _blackboard),
        ("Gradescope", _named(parts, _GRADESCOPE), _gradescope),
        ("Canvas", _named(parts, _CANVAS), _canvas),  # it loses a tie: its pattern is the loosest
    ]
    # By majority, since a student can name a file anything.
    for platform, uploads, read in sorted(platforms, key=lambda each: -len(each[1])):
        if uploads and 2 * len(uploads) >= len(parts) and (entries := list(read(uploads))):
            taken = {part.name for _, part in uploads}
            return platform, entries, [part for part in parts if part.name not in taken]
    return None, [], list(parts)


def _named(parts: Sequence[Part], pattern: re.Pattern[str]) -> list[Upload]:
    return [(found, part) for part in parts if (found := pattern.fullmatch(part.name))]


def _grouped(
    uploads: Iterable[Upload], key: Callable[[re.Match[str]], str]
) -> dict[str, list[Upload]]:
    groups: dict[str, list[Upload]] = {}
    for upload in uploads:
        groups.setdefault(key(upload[0]), []).append(upload)
    return groups


def _entry(origin: Origin, files: Iterable[tuple[str, Part]], **facts: Any) -> Entry:
    """`files` are parts, each with the name that the student gave it."""
    named = list(files)
    school_ids = [n for name, _ in named for n in re.findall(r"(?i)\b[a-z]?\d{6,}\b", name)]
    return Entry(
        id_from_name(origin.owner, is_folder=True),
        origins=(origin,),
        items=partial(_items, named),
        path=named[0][1].path if named else None,
        other_ids=tuple(school_ids),
        **facts,
    )


def _items(named: list[tuple[str, Part]]) -> Iterator[Item]:
    for name, part in named:
        for item in part.items():
            yield item if part.is_folder else replace(item, name=name or item.name)


def _canvas(uploads: list[Upload]) -> Iterator[Entry]:
    students = _grouped(uploads, lambda found: found["id"])
    repeats = len({found["file"] for found, _ in uploads}) < len(uploads)
    if len(students) == 1 and len(uploads) > 1 and (repeats or len(min(students)) < 3):
        return  # plain names such as lab_6_1001_player.py, which would all become one student
    for id_, own in students.items():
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
            if proper in files and files[proper] is not part:
                repairs.append(
                    Repair(one_line(f"took {name} in place of an earlier upload of {proper}"))
                )
            elif proper != name:
                repairs.append(Repair(one_line(f"renamed {name} to {proper}"), routine=True))
            files[proper] = part
        late = any(found["late"] or found["early"] for found, _ in own)
        student = one_line(own[0][0]["name"] or "") or None
        # Feedback comes back under this file's name, so one that can hold text is best.
        numbered = [(found["attachment"], found["file"]) for found, _ in own if found["file"]]
        attachment = max(numbered, key=lambda each: bool(_READABLE.search(each[1])), default=None)
        origin = Origin("Canvas", id_, attachment, anonymous=student is None)
        yield _entry(origin, files.items(), student=student, late=late, repairs=tuple(repairs))


def _moodle(uploads: list[Upload]) -> Iterator[Entry]:
    for id_, own in _grouped(uploads, lambda found: found["id"]).items():
        files = [(found["file"], part) for found, part in own]
        yield _entry(Origin("Moodle", id_), files, student=one_line(own[0][0]["name"]))


def _receipt(part: Part) -> str:
    try:
        return part.text(2**20)
    except Unreadable:
        return ""


def _with_names_from_receipts(parts: Sequence[Part]) -> list[Part]:
    """Blackboard stores some files under names of its own, which only a receipt ties to anyone."""
    names: dict[str, set[str]] = {}
    for found, part in _named(parts, _BLACKBOARD):
        if found["file"] is None:
            # The student's comments come before the list, and may imitate it.
            listed = _receipt(part).rpartition("\nFiles:")[2]
            for original, stored in re.findall(
                r"Original filename: (.+?)\s+Filename: (.+)", listed
            ):
                name = f"{part.name.removesuffix('.txt')}_{original}"
                names.setdefault(stored.strip(), set()).add(name)

    def renamed(part: Part) -> Part:
        claims = names.get(part.name, set())
        if len(claims) != 1 or part.is_folder or _BLACKBOARD.fullmatch(part.name):
            return part
        return replace(part, name=min(claims))

    return list(map(renamed, parts))


def _blackboard(uploads: list[Upload]) -> Iterator[Entry]:
    # The head is the assignment's name and the username, and either may hold underscores.
    heads = _grouped(uploads, lambda found: found["head"])
    people: dict[str, tuple[str, str]] = {}  # for each head with a receipt, a name and a username
    for found, part in uploads:
        named = (
            None if found["file"] else re.search(r"(?m)^\W?Name: (.*) \((\S+)\)", _receipt(part))
        )
        if named and found["head"].endswith(f"_{named[2]}"):
            people[found["head"]] = one_line(named[1]), named[2]
    shared = os.path.commonprefix(list(heads))  # noqa: RUF071 (these are not paths)
    assignments = {head.removesuffix(username) for head, (_, username) in people.items()}
    assignment = assignments.pop() if len(assignments) == 1 else shared[: shared.rfind("_") + 1]

    for head, own in heads.items():
        # An attempt with only a comment does not withdraw the work before it.
        last = max((bool(found["file"]), found["time"]) for found, _ in own)[1]
        files = [(f["file"], part) for f, part in own if f["time"] == last and f["file"]]
        student, id_ = people.get(head, (None, head.removeprefix(assignment)))
        cuts = (
            [] if people else [n + 1 for n, letter in enumerate(assignment[:-1]) if letter == "_"]
        )
        attempts = len({found["time"] for found, _ in own})
        last_of = Repair(f"took the last of {attempts} attempts that has a file")
        yield _entry(
            Origin("Blackboard", id_, longer_ids=tuple(head[cut:] for cut in cuts)),
            files,
            student=student,
            submitted=read_time("{}-{}-{} {}:{}:{}".format(*last.split("-"))),
            repairs=(last_of,) if attempts > 1 else (),
        )


def _gradescope(uploads: list[Upload]) -> Iterator[Entry]:
    folders = {part.name: part for _, part in uploads}
    if _GRADESCOPE_METADATA not in folders:
        return
    metadata = _read_metadata(folders.pop(_GRADESCOPE_METADATA))
    entries: dict[str, Entry] = {}

    def handed_in(name: str) -> datetime | None:
        return read_time(str(metadata.get(name, {}).get(":created_at", "")))

    def lateness(name: str) -> tuple[float, str]:
        time = handed_in(name)
        return time.timestamp() if time else 0, name

    def submitters(name: str) -> list[dict[str, str]]:
        listed = metadata.get(name, {}).get(":submitters") or []
        return [
            {key: str(value) for key, value in each.items() if value not in ("", "~", "null")}
            for each in listed
            if isinstance(each, dict)
        ]

    # A sid is typed by hand, so two students may share one, such as N/A.
    people = {
        (each.get(":sid"), each.get(":email")) for name in metadata for each in submitters(name)
    }
    owners = Counter(sid for sid, _ in people)
    for name in sorted({*folders, *metadata}, key=lateness):  # so that a student's last one stays
        files = [("", folders[name])] if name in folders else []
        for person in submitters(name) or [{}]:
            sid = person.get(":sid")
            id_ = (sid if owners[sid] == 1 else None) or person.get(":email") or name
            student = one_line(person.get(":name", "")) or None
            repairs = (Repair("took the last of several submissions"),) if id_ in entries else ()
            facts = {"student": student, "submitted": handed_in(name), "repairs": repairs}
            team = name if len(submitters(name)) > 1 else None
            entries[id_] = _entry(Origin("Gradescope", id_), files, team=team, **facts)
    yield from entries.values()


def _read_metadata(part: Part) -> dict[str, dict[str, Any]]:
    try:
        # The base loader keeps every value as text, so that a sid keeps its leading zeros.
        metadata = yaml.load(part.text(MOST_BYTES), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError as error:
        raise Unreadable(f"{part.name} is not valid YAML: {one_line(str(error))}") from None
    if not isinstance(metadata, dict):
        raise Unreadable(f"{part.name} does not list the submissions")
    return {name: facts for name, facts in metadata.items() if isinstance(facts, dict)}
