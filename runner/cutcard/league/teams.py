"""Make each team one entrant, whichever of its members handed the work in."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial

from cutcard.core.errors import ConfigError
from cutcard.core.text import listing
from cutcard.programs.entry import Entry
from cutcard.programs.intake.files import Item, Submission, Unreadable, is_document, is_litter
from cutcard.programs.intake.tidy import PAPERWORK
from cutcard.programs.reading import Reader, content_of

from .league import League


def one_entry_each(entries: Sequence[Entry], league: League) -> list[Entry]:
    teams: dict[str, list[Entry]] = {}
    for entry in entries:
        if entry.team:
            teams.setdefault(entry.team, []).append(entry)
    return [
        _entry_of(teams[each.team], league) if each.team else each
        for each in entries
        if not each.team or each is teams[each.team][0]
    ]


def _entry_of(handed_in: list[Entry], league: League) -> Entry:
    chosen = [each for each in handed_in if each.chosen]
    if len(chosen) > 1:
        ids = " and ".join(each.id for each in chosen)
        raise ConfigError(f"{league.file}: {ids} are both `chosen` for {chosen[0].team}; keep one")
    origins = tuple(origin for each in handed_in for origin in each.origins)
    if chosen or len(handed_in) == 1:
        return replace((chosen or handed_in)[0], origins=origins)

    works = {each.id: _work(each, league) for each in handed_in}
    with_work = [each for each in handed_in if works[each.id]] or handed_in[:1]
    entry = replace(min(with_work, key=_lateness), origins=origins)
    if len({works[each.id] for each in with_work}) > 1:
        return replace(entry, items=partial(_undecided, [each.id for each in with_work]))
    reports = [each for each in handed_in if each.id != entry.id]
    return replace(entry, more_items=tuple(each.items for each in reports))


def _work(entry: Entry, league: League) -> str | None:
    """Equal for the same player. None where a member handed in only a report or a note."""
    submission, runtimes = Submission(), league.registry.runtimes().values()
    try:
        if all(_is_for_people(item.name) or is_litter(item.name) for item in entry.items()):
            return None
        Reader(league.game, runtimes, league.for_others, league.zip_password).read(
            entry, submission
        )
    except (Unreadable, OSError):
        return entry.id  # and so unlike any other
    files = submission.files
    code = b"\n".join(data for name, data in files.items() if not _is_for_people(name))
    return content_of({n: files[n] for n in files if not _is_for_people(n) or _names(code, n)})


def _is_for_people(name: str) -> bool:
    last = posixpath.basename(name)
    is_note = last.lower().endswith(".txt") and last.count(".") == 1  # unlike player.py.txt
    return is_note or is_document(last) or bool(PAPERWORK.fullmatch(last))


def _names(code: bytes, file: str) -> bool:
    """Whether the code may read this file, by its name or by a name that it puts together."""
    stem, suffix = posixpath.splitext(posixpath.basename(file))
    return any(word.encode() in code for word in (stem, suffix) if word)


def _lateness(entry: Entry) -> tuple[bool, timedelta, float]:
    when = entry.submitted.timestamp() if entry.submitted else 0
    return bool(entry.late), entry.late_by or timedelta(0), when


def _undecided(ids: list[str]) -> list[Item]:
    raise Unreadable(
        f"{listing(ids)} handed in different work for their team",
        advice=f'; choose one under `contestants`, such as {{id: "{ids[0]}", chosen: true}}',
    )
