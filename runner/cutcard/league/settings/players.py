"""Who takes part in a league, and at how many seats."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

from cutcard.core import Game
from cutcard.core.text import count
from cutcard.league.schedules.schedule import Schedule
from cutcard.programs.entry import Entry

from .entries import BUILTIN, EntryReader, opponent_id
from .section import Section


def read_contestants(top: Section, reader: EntryReader, file: Path | None) -> list[Entry]:
    found: dict[str, tuple[Entry, int | None]] = {}
    for node in top.items("contestants"):
        for entry in reader.read(node, "contestants"):
            if entry.id in found:
                first, line = found[entry.id]
                origin = first.path or f"{BUILTIN}{first.builtin}"
                message = f"the id {entry.id} is already taken by {origin}, on line {line}"
                top.problems.add(node.line, "contestants", f"{message}; give one an `id:`")
            elif file and _holds(entry, file) and not top.has("practice"):
                message = f"{entry.id} would get a copy of this league file; move one of them"
                top.problems.add(node.line, "contestants", message)
            found.setdefault(entry.id, (entry, node.line))
    for id_, entry in reader.submitted.items():
        if id_ in found:
            message = f"the id {id_} is in `submissions` too; add `replaces: true` to use this one"
            top.problems.add(found[id_][1], "contestants", message)
        found[id_] = (entry, None)
    if not top.items("contestants") and not top.has("submissions"):
        top.complain("contestants", "there are no players; list some, such as players/*.py")
    return [entry for entry, _ in found.values()]


def _holds(entry: Entry, file: Path) -> bool:
    return bool(entry.path and file.resolve().is_relative_to(os.path.realpath(entry.path)))


def _has_opponents(top: Section, schedule: Schedule | None) -> bool:
    return top.has("opponents") and (schedule is None or schedule.takes_opponents)


def read_others(
    top: Section, reader: EntryReader, game: Game | None, schedule: Schedule | None
) -> list[Entry]:
    """The unranked players."""
    others = reader.read_all(top, "opponents")
    if not _has_opponents(top, schedule):
        if top.has("opponents"):
            top.problems.warnings.append("`opponents` has no effect without `schedule: gauntlet`")
        others = [Entry(game.filler, builtin=game.filler)] if game and game.filler else []
        if schedule and schedule.one_at_a_table and not others and game and game.min_seats > 1:
            top.complain("opponents", f"a {schedule.name} needs some, such as [builtin:NAME]")
    renamed = [replace(each, id=opponent_id(each), ranked=False) for each in others]
    for entry in renamed:
        if any(other.id == entry.id and other.path != entry.path for other in renamed):
            top.complain("opponents", f"two are called {entry.id}; give one an `id:`")
    return renamed


def read_seats(
    top: Section,
    asked: int | None,
    game: Game | None,
    schedule: Schedule | None,
    contestants: list[Entry],
    others: list[Entry],
) -> int:
    least, most = (game.min_seats, game.max_seats) if game else (1, 1000)
    seats = most if asked is None else asked
    if not least <= seats <= most:
        span = str(most) if least == most else f"from {least} to {most}"
        top.complain("seats", f"must be {span} in this game, not {seats}")
        return most
    has_opponents = _has_opponents(top, schedule)
    one_by_one = seats == 2 and schedule and schedule.one_at_a_table
    if has_opponents and len(others) >= seats and not one_by_one:
        top.complain("opponents", f"{len(others)} and a contestant do not fit in {seats} seats")

    players = 1 if schedule and schedule.one_at_a_table else len(contestants)
    if others or has_opponents or not 0 < players < seats or game is None:
        return seats
    if players < least and not top.problems.found:  # or a player is just mistyped
        top.complain("contestants", f"{game.name} needs at least {count(least, 'player')}")
    elif top.has("seats"):
        each_table = f"{count(players, 'player')} for each table"
        top.problems.warnings.append(f"there are {seats} seats but {each_table}")
    return players
