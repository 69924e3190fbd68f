"""Open the download, and lay the league file's `contestants` over it."""

from __future__ import annotations

import math
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeVar

from cutcard.core.errors import ConfigError
from cutcard.core.notes import Note
from cutcard.core.text import listing
from cutcard.course.platforms.downloads import read_download
from cutcard.course.platforms.uploads import GROUP
from cutcard.programs.entry import Entry
from cutcard.programs.intake.files import Unreadable

from .league import League
from .settings.entries import NO_PATH, PlayerFinder, as_listed
from .settings.league_file import PlayerKeys
from .settings.players import NEEDS_SUBMISSION, adds_to_download, read_seats
from .settings.terms import check_setup
from .settings.values import path_from

L = TypeVar("L", bound=League)


def with_submissions(league: L, gradebook: Path | None) -> L:
    keys, problems = league.keys, league.keys.node.problems
    folder = league.file.parent if league.file else Path()
    submitted = _open_download(league, folder, gradebook) if keys.submissions else {}
    finder, listed = PlayerFinder(folder, league.game), []
    for item in keys.contestants:
        if adds_to_download(item, keys):
            found = [as_listed(old, item)] if (old := _take(submitted, item)) else []
        else:
            found = finder.find(item)
            if item.replaces and (old := _take(submitted, item)):
                kept = ("student", "late", "submitted", "origins", "team")
                found = [replace(x, id=old.id, **{k: getattr(old, k) for k in kept}) for x in found]
        listed += [(item, replace(each, **_facts(item))) for each in found]
    for item, entry in listed:
        if entry.id in submitted:
            advice = "add `replaces: true` to use this one"
            item.node.complain(f"the id {entry.id} is in `submissions` too; {advice}")
    references = [each for each in league.contestants if not each.ranked]
    contestants = (*(entry for _, entry in listed), *submitted.values(), *references)
    seats = read_seats(keys, league.game, league.schedule, league.others, len(contestants))
    if seats != league.terms.setup.seats:
        setup = replace(league.terms.setup, seats=seats)
        check_setup(keys, league.game, setup)
        league = replace(league, terms=replace(league.terms, setup=setup))
    if problems.found:
        raise problems.error()
    return replace(league, contestants=contestants, warnings=tuple(x.text for x in problems.notes))


def _open_download(league: League, folder: Path, gradebook: Path | None) -> dict[str, Entry]:
    node, path = league.keys.node["submissions"], path_from(league.keys.submissions or "", folder)
    own_files = [league.file, league.results_folder.parent] if league.file else []
    sheets = [x for x in (league.roster, league.teams_from, gradebook) if isinstance(x, Path)]
    try:
        entries, remarks = read_download(path, league.zip_password, own_files, sheets)
    except (ConfigError, Unreadable, OSError) as error:
        node.complain(str(error))
        raise node.problems.error() from None
    node.problems.notes.add(*(Note.of("warning", "{text}", text=each) for each in remarks))
    return {entry.id: entry for entry in entries}


def _take(submitted: dict[str, Entry], item: PlayerKeys) -> Entry | None:
    """Take out the submission that the item is about."""
    # A group's has the prefix only once the roster has shown it to be one.
    for id_ in (item.id, item.id.removeprefix(GROUP)) if item.id else ():
        if id_ in submitted:
            return submitted.pop(id_)
    if item.path:
        item.node["replaces"].complain(NEEDS_SUBMISSION)
    else:
        item.node["path"].complain(
            f"{NO_PATH}, since none of the `submissions` has the id {item.id}; theirs are "
            f"{listing(submitted, 5)} (a team's has that of the member who handed it in)"
        )
    return None


def _facts(keys: PlayerKeys) -> dict[str, Any]:
    """What the teacher knows better than the download."""
    facts: dict[str, Any] = {"chosen": keys.chosen, "belongs_to": keys.belongs_to}
    if (days := keys.days_late) is not None:
        facts |= {"late": days > 0, "late_by": timedelta(days=math.ceil(days))}
    elif keys.late is not None:
        facts["late"] = keys.late
    return facts
