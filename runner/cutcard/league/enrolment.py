"""Give a league its class list."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from cutcard.course.enrolment import ClassFiles, read_class
from cutcard.course.work import Arrival, Work
from cutcard.programs.entry import Entry
from cutcard.programs.reading import Reader
from cutcard.store.records import Enrolled

from .league import League

L = TypeVar("L", bound=League)


def enrol(league: L, roster_file: Path | None, gradebook: Path | None = None) -> L:
    files = ClassFiles(league.file, roster_file, league.teams_from, gradebook)
    runtimes = league.registry.runtimes().values()
    reader = Reader(league.game, runtimes, league.for_others, league.zip_password)
    found = read_class([_work(each) for each in league.contestants if each.ranked], files, reader)
    on_roster = found.enrolled if found.roster else []
    return replace(
        league,
        class_list=found,
        contestants=(*found.entries, *(each for each in league.contestants if not each.ranked)),
        teams={each.id: each.team for each in found.everyone if each.team},
        enrolled=tuple(Enrolled(x.id, x.name, x.work.id if x.work else None) for x in on_roster),
        warnings=(*league.warnings, *found.warnings),
    )


def _work(entry: Entry) -> Work:
    arrival = Arrival(entry.late, entry.late_by, entry.submitted)
    work = Work(entry, entry.student, arrival, entry.origins, entry.doubts, team=entry.team)
    return replace(work, chosen=entry.chosen).given_to(entry.belongs_to)
