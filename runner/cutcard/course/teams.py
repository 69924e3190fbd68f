"""Make each team one entrant, whichever of its members handed the work in."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path

from cutcard.core.errors import ConfigError
from cutcard.core.text import listing
from cutcard.programs.entry import Entry
from cutcard.programs.intake.files import Item, Submission, Unreadable, is_document, is_litter
from cutcard.programs.intake.tidy import PAPERWORK
from cutcard.programs.reading import SubmissionReader, content_of

from .work import Work


def one_for_each_team(
    handed_in: Sequence[Work], reader: SubmissionReader, file: Path | None
) -> list[Work]:
    teams: dict[str, list[Work]] = {}
    for work in handed_in:
        if work.team:
            teams.setdefault(work.team, []).append(work)
    return [
        _of_the_team(teams[each.team], reader, file) if each.team else each
        for each in handed_in
        if not each.team or each is teams[each.team][0]
    ]


def _of_the_team(handed_in: list[Work], reader: SubmissionReader, file: Path | None) -> Work:
    chosen = [each for each in handed_in if each.chosen]
    if len(chosen) > 1:
        ids = " and ".join(each.id for each in chosen)
        raise ConfigError(f"{file}: {ids} are both `chosen` for {chosen[0].team}; keep one")
    origins = tuple(origin for each in handed_in for origin in each.origins)
    if chosen or len(handed_in) == 1:
        return replace((chosen or handed_in)[0], origins=origins)

    players = {each.id: _player_in(each.entry, reader) for each in handed_in}
    with_player = [each for each in handed_in if players[each.id]] or handed_in[:1]
    work = replace(min(with_player, key=_lateness), origins=origins)
    if len({players[each.id] for each in with_player}) > 1:
        undecided = partial(_undecided, [each.id for each in with_player])
        return replace(work, entry=replace(work.entry, items=undecided))
    return replace(work, from_team_mates=tuple(x.entry for x in handed_in if x.id != work.id))


def _player_in(entry: Entry, reader: SubmissionReader) -> str | None:
    """Equal for the same player. None where a member handed in only a report or a note."""
    submission = Submission()
    try:
        if all(_is_for_people(item.name) or is_litter(item.name) for item in entry.items()):
            return None
        reader.read(entry, submission)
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


def _lateness(work: Work) -> tuple[bool, timedelta, float]:
    arrival = work.arrival
    when = arrival.submitted.timestamp() if arrival.submitted else 0
    return bool(arrival.late), arrival.late_by or timedelta(0), when


def _undecided(ids: list[str]) -> list[Item]:
    raise Unreadable(
        f"{listing(ids)} handed in different work for their team",
        advice=f'; choose one under `contestants`, such as {{id: "{ids[0]}", chosen: true}}',
    )
