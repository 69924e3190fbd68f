"""Gradescope's Export Submissions. The autograder for it is in `kit`."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import yaml

from cutcard.core.text import Note, one_line
from cutcard.course.class_list import Arrival, Origin, Work
from cutcard.course.sheets import decode
from cutcard.course.times import read_time
from cutcard.programs.intake.files import MOST_BYTES, Unreadable

from .platform import Enrolled, Part, Platform, Upload, entry_of

_METADATA = "submission_metadata.yml"


class Gradescope(Platform):
    name = "Gradescope"
    pattern = re.compile(r"submission_(?:\d+|metadata\.yml)")

    def work(self, uploads: list[Upload], enrolled: Enrolled) -> Iterator[Work]:
        folders = {part.name: part for _, part in uploads}
        if _METADATA not in folders:
            return
        metadata = _read_metadata(folders.pop(_METADATA))
        names = {*folders, *metadata}
        submitters = {name: _submitters(metadata.get(name, {})) for name in names}
        times = {x: read_time(str(metadata.get(x, {}).get(":created_at", ""))) for x in names}
        # A sid is typed by hand, so two students may share one, such as N/A.
        people = {(x.get(":sid"), x.get(":email")) for each in submitters.values() for x in each}
        owners = Counter(sid for sid, _ in people)
        work: dict[str, Work] = {}
        # In order of time, so that a student's last one stays.
        for _, name in sorted((time.timestamp() if time else 0, x) for x, time in times.items()):
            files = [("", folders[name])] if name in folders else []
            arrival = Arrival(submitted=times[name])
            team = name if len(submitters[name]) > 1 else None
            for person in submitters[name] or [{}]:
                sid = person.get(":sid")
                id_ = (sid if owners[sid] == 1 else None) or person.get(":email") or name
                student = one_line(person.get(":name", "")) or None
                repairs = [Note.of("last_submission").for_student()] if id_ in work else []
                entry = entry_of(id_, files, repairs)
                work[id_] = Work(entry, student, arrival, (Origin(self.name, id_),), team=team)
        yield from work.values()


def _submitters(facts: dict[str, Any]) -> list[dict[str, str]]:
    people = [each for each in facts.get(":submitters") or [] if isinstance(each, dict)]
    blank = ("", "~", "null")
    return [{key: str(text) for key, text in each.items() if text not in blank} for each in people]


def _read_metadata(part: Part) -> dict[str, dict[str, Any]]:
    text, _ = decode(part.read(MOST_BYTES))
    try:
        # The base loader keeps every value as text, so that a sid keeps its leading zeros.
        metadata = yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError as error:
        raise Unreadable(f"{part.name} is not valid YAML: {one_line(str(error))}") from None
    if not isinstance(metadata, dict):
        raise Unreadable(f"{part.name} does not list the submissions")
    return {name: facts for name, facts in metadata.items() if isinstance(facts, dict)}
