"""Who takes part in a league, and at how many seats."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from cutcard.core import Game
from cutcard.core.notes import Note
from cutcard.core.text import count
from cutcard.league.schedules.schedule import Schedule
from cutcard.programs.entry import Entry

from .entries import BUILTIN, PlayerFinder, no_such_path, opponent_id
from .league_file import LeagueKeys, PlayerKeys
from .values import path_from

NEEDS_SUBMISSION = "needs the `id:` of one of the `submissions`"


def adds_to_download(item: PlayerKeys, keys: LeagueKeys) -> bool:
    """Whether an item of `contestants` only says more about one of the `submissions`."""
    return bool(keys.submissions) and not item.path and not item.builtin


def read_contestants(keys: LeagueKeys, finder: PlayerFinder, file: Path | None) -> list[Entry]:
    """Those that the file lists by a path. The download is not opened."""
    if text := keys.submissions:
        if not os.path.exists(path := path_from(text, finder.folder)):
            keys.node["submissions"].complain(str(no_such_path(text, path)))
    elif not keys.contestants:
        keys.node["contestants"].complain("there are no players; list some, such as players/*.py")
    found: dict[str, tuple[Entry, int | None]] = {}
    for item in keys.contestants:
        if item.replaces and not keys.submissions:
            item.node["replaces"].complain(NEEDS_SUBMISSION)
        for entry in [] if adds_to_download(item, keys) else finder.find(item):
            first, line = found.setdefault(entry.id, (entry, item.node.line))
            if first is not entry:
                origin = first.path or f"{BUILTIN}{first.builtin}"
                message = f"the id {entry.id} is already taken by {origin}, on line {line}"
                item.node.complain(f"{message}; give one an `id:`")
            elif file and _holds(entry, file) and not keys.practice:
                message = f"{entry.id} would get a copy of this league file"
                item.node.complain(f"{message}; move one of them")
    return [entry for entry, _ in found.values()]


def _holds(entry: Entry, file: Path) -> bool:
    return bool(entry.path and file.resolve().is_relative_to(os.path.realpath(entry.path)))


def _has_opponents(keys: LeagueKeys, schedule: Schedule | None) -> bool:
    return keys.node["opponents"].is_given and (schedule is None or schedule.takes_opponents)


def read_others(keys: LeagueKeys, finder: PlayerFinder, schedule: Schedule | None) -> list[Entry]:
    """The unranked players."""
    node, game, others = keys.node["opponents"], finder.game, finder.find(*keys.opponents)
    if not _has_opponents(keys, schedule):
        if node.is_given:
            wording = "`opponents` has no effect without `schedule: gauntlet`"
            node.problems.notes.add(Note.of("idle_opponents", wording))
        others = [Entry(game.filler, builtin=game.filler)] if game and game.filler else []
        if schedule and schedule.one_at_a_table and not others and game and game.min_seats > 1:
            node.complain(f"a {schedule.name} needs some, such as [builtin:NAME]")
    renamed = [replace(each, id=opponent_id(each), ranked=False) for each in others]
    for entry in renamed:
        if any(other.id == entry.id and other.path != entry.path for other in renamed):
            node.complain(f"two are called {entry.id}; give one an `id:`")
    return renamed


def read_seats(
    keys: LeagueKeys,
    game: Game | None,
    schedule: Schedule | None,
    others: Sequence[Entry],
    entered: int,
) -> int:
    """`entered` is the number of contestants, or 0 while that is unknown."""
    node = keys.node
    least, most = (game.min_seats, game.max_seats) if game else (1, 1000)
    seats = most if keys.seats is None else keys.seats
    if not least <= seats <= most:
        span = str(most) if least == most else f"from {least} to {most}"
        node["seats"].complain(f"must be {span} in this game, not {seats}")
        return most
    has_opponents, alone = _has_opponents(keys, schedule), schedule and schedule.one_at_a_table
    if has_opponents and len(others) >= seats and not (alone and seats == 2):
        node["opponents"].complain(f"{len(others)} and a contestant do not fit in {seats} seats")

    players = 1 if alone else entered
    if others or has_opponents or not 0 < players < seats or game is None:
        return seats
    if players < least and not node.problems.found:  # or a player is just mistyped
        node["contestants"].complain(f"{game.name} needs at least {count(least, 'player')}")
    elif keys.seats:
        wording = "there are {seats} seats but {players:count player} for each table"
        node.problems.notes.add(Note.of("empty_seats", wording, seats=seats, players=players))
    return players
