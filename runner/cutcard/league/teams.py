"""Make each team one entrant, whichever of its members handed the work in."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial

from cutcard.core.errors import ConfigError
from cutcard.core.text import listing
from cutcard.intake.entry import Entry
from cutcard.intake.files import Item, Submission, Unreadable, is_document
from cutcard.intake.tidy import PAPERWORK
from cutcard.runtimes.reading import Reader, content_of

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
    reports = [each for each in handed_in if not works[each.id]]
    return replace(entry, more_items=tuple(each.items for each in reports))


def _work(entry: Entry, league: League) -> str | None:
    """Equal for the same files. None where a member handed in only a report."""
    submission, runtimes = Submission(), league.registry.runtimes().values()
    try:
        if all(is_document(item.name) or PAPERWORK.fullmatch(item.name) for item in entry.items()):
            return None
        Reader(league.game, runtimes, league.for_others, league.zip_password).read(
            entry, submission
        )
    except (Unreadable, OSError):
        return entry.id  # and so unlike any other
    return content_of(submission.files)


def _lateness(entry: Entry) -> tuple[bool, timedelta, float]:
    when = entry.submitted.timestamp() if entry.submitted else 0
    return bool(entry.late), entry.late_by or timedelta(0), when


def _undecided(ids: list[str]) -> list[Item]:
    raise Unreadable(
        f"{listing(ids)} handed in different work for their team",
        advice=f'; choose one under `contestants`, such as {{id: "{ids[0]}", chosen: true}}',
    )
