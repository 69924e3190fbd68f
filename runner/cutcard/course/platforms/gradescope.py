"""Gradescope's Export Submissions. The autograder for it is in `kit`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import yaml

from cutcard.core.text import one_line
from cutcard.course.text import decode
from cutcard.course.times import read_time
from cutcard.programs.entry import Entry, Origin
from cutcard.programs.intake.files import MOST_BYTES, Repair, Unreadable

from .platform import Enrolled, Platform
from .uploads import Part, Upload, entry_of

_METADATA = "submission_metadata.yml"


class Gradescope(Platform):
    name = "Gradescope"
    pattern = re.compile(r"submission_(?:\d+|metadata\.yml)")

    def entries(self, uploads: list[Upload], enrolled: Enrolled) -> Iterator[Entry]:
        folders = {part.name: part for _, part in uploads}
        if _METADATA not in folders:
            return
        metadata = _read_metadata(folders.pop(_METADATA))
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
        # In order of time, so that a student's last one stays.
        for name in sorted({*folders, *metadata}, key=lateness):
            files = [("", folders[name])] if name in folders else []
            for person in submitters(name) or [{}]:
                sid = person.get(":sid")
                id_ = (sid if owners[sid] == 1 else None) or person.get(":email") or name
                student = one_line(person.get(":name", "")) or None
                repairs = (
                    (Repair("took the last of several submissions"),) if id_ in entries else ()
                )
                facts = {"student": student, "submitted": handed_in(name), "repairs": repairs}
                team = name if len(submitters(name)) > 1 else None
                entries[id_] = entry_of(Origin(self.name, id_), files, team=team, **facts)
        yield from entries.values()


def _read_metadata(part: Part) -> dict[str, dict[str, Any]]:
    text = decode(part.read(MOST_BYTES)).text
    try:
        # The base loader keeps every value as text, so that a sid keeps its leading zeros.
        metadata = yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError as error:
        raise Unreadable(f"{part.name} is not valid YAML: {one_line(str(error))}") from None
    if not isinstance(metadata, dict):
        raise Unreadable(f"{part.name} does not list the submissions")
    return {name: facts for name, facts in metadata.items() if isinstance(facts, dict)}
