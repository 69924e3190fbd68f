"""The players that a league file lists, and at how many seats they play."""

import difflib
import glob
import math
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path

from cutcard.core import Game, Setup
from cutcard.core.text import ConfigError, Note, count, listing, worded
from cutcard.course.class_list import Work
from cutcard.course.platforms.platform import GROUP
from cutcard.league.schedules.schedule import Schedule
from cutcard.match.commands import MissingProgram, find_program
from cutcard.plugins import pick
from cutcard.programs.entry import Entry
from cutcard.programs.intake.files import disk_name, id_from_name, is_litter, list_path

from .keys import path_from
from .league_file import LeagueKeys, PlayerKeys
from .nodes import Node, Problems

BUILTIN = "builtin:"
_NEEDS_SUBMISSION = "needs the `id:` of one of the `submissions`"


@dataclass(frozen=True)
class PlayerFinder:
    """Finds the players that a league file names, on the disk or among the game's own."""

    folder: Path
    game: Game | None

    def find(self, *items: PlayerKeys) -> list[Entry]:
        """The entries that the items stand for. A pattern may stand for many."""
        return [entry for item in items for entry in self._find(item)]

    def _find(self, item: PlayerKeys) -> list[Entry]:
        text = f"{BUILTIN}{item.builtin}" if item.builtin else item.path
        if text is None:
            if isinstance(item.node.value, dict) and not item.node["path"].value:
                item.node["path"].complain("is missing: give the player's file, folder or zip")
            return []
        try:
            found = list(self._entries(text))
        except ConfigError as error:
            item.node.complain(str(error))
            return []
        if item.id and len(found) > 1:
            item.node["id"].complain(f"cannot name the {len(found)} players that {text} matches")
        return [_as_listed(replace(each, id=item.id or each.id), item) for each in found]

    def _entries(self, text: str) -> Iterator[Entry]:
        if not text.lower().startswith(BUILTIN):
            for path in self._paths(text):
                name = disk_name(path.resolve().name if path.name in ("", "..") else path.name)
                id_ = id_from_name(name, path.is_dir())
                yield Entry(id_, items=partial(list_path, path), path=path)
        elif self.game:  # otherwise the game's own error is enough
            names = {name: name for name in self.game.builtins}
            name = pick(text[len(BUILTIN) :].strip(), names, "built-in player")
            yield Entry(name, builtin=name)

    def _paths(self, text: str) -> list[Path]:
        path = path_from(text, self.folder)
        if os.path.exists(path):
            return [path]
        if any(letter in text for letter in "*?["):
            pattern = path_from(text, Path(glob.escape(str(self.folder))))
            matches = sorted(map(Path, glob.glob(str(pattern), recursive=True)))
            if matches := [each for each in matches if not is_litter(each.name)]:
                return matches
            raise ConfigError(f"nothing matches {text}")
        if self.game and text in self.game.builtins:
            raise ConfigError(f"there is no file or folder {text}; did you mean {BUILTIN}{text}?")
        raise no_such_path(text, path)


def _as_listed(entry: Entry, item: PlayerKeys) -> Entry:
    """The entry, to be run in the way that the item says."""
    if entry.builtin and (item.command or item.player):
        item.node["path"].complain("is a built-in player, which takes only an `id:`")
    # Without a build, a command's first word must be installed or be in the submission.
    key, words = ("build", item.build) if item.build else ("command", item.command)
    if words and entry.path and entry.path.is_dir():
        name = words[0]
        if os.path.isabs(name) or ("/" not in name and not os.path.isfile(entry.path / name)):
            try:
                find_program(name)
            except MissingProgram as error:
                item.node[key].complain(str(error))
    return replace(entry, player=item.player, command=item.command, build=item.build)


def entries_at(text: str, game: Game) -> list[Entry]:
    """The entries that a path on the command line stands for."""
    node = Node(Problems(""), text)
    entries = PlayerFinder(Path(), game).find(PlayerKeys.read(node))
    for id_, times in Counter(entry.id for entry in entries).items():
        if times > 1:
            node.complain(f"{times} of these have the id {id_}; check them one at a time")
    if node.problems.found:
        raise node.problems.error()
    return entries


def no_such_path(text: str, path: Path) -> ConfigError:
    while not os.path.isdir(path.parent) and path.parent != path:
        path = path.parent
    try:
        nearest = difflib.get_close_matches(path.name, os.listdir(path.parent), n=1)
    except OSError:
        nearest = []
    advice = f"did you mean {nearest[0]}?" if nearest else f"looked in {path.parent.resolve()}"
    return ConfigError(f"there is no file or folder {text}; {advice}")


def opponent_id(entry: Entry) -> str:
    """An opponent's id. It has a colon, so it cannot clash with a contestant's."""
    return f"{'builtin' if entry.builtin else 'opponent'}:{entry.id}"


def _adds_to_download(item: PlayerKeys, keys: LeagueKeys) -> bool:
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
            item.node["replaces"].complain(_NEEDS_SUBMISSION)
        for entry in [] if _adds_to_download(item, keys) else finder.find(item):
            first, line = found.setdefault(entry.id, (entry, item.node.line))
            place = entry.path and os.path.realpath(entry.path)
            if first is not entry:
                origin = first.path or f"{BUILTIN}{first.builtin}"
                item.node.complain(worded("id_taken", id=entry.id, by=origin, line=line))
            elif file and place and file.resolve().is_relative_to(place) and not keys.practice:
                item.node.complain(worded("holds_the_league_file", id=entry.id))
    return [entry for entry, _ in found.values()]


def with_listed(download: list[Work], keys: LeagueKeys, finder: PlayerFinder) -> list[Work]:
    """The `contestants` in their order, and then the submissions that none of them is about."""
    submitted = {each.id: each for each in download}
    listed: list[tuple[PlayerKeys, Work]] = []
    for item in keys.contestants:
        if _adds_to_download(item, keys):
            if old := _take(submitted, item):
                listed.append((item, replace(old, entry=_as_listed(old.entry, item))))
        elif item.replaces and (old := _take(submitted, item)):
            listed += [(item, old.replaced_by(x).with_id(old.id)) for x in finder.find(item)]
        else:
            listed += [(item, Work(entry)) for entry in finder.find(item)]
    for item, work in listed:
        if work.id in submitted:
            item.node.complain(worded("submitted_too", id=work.id))
    amended = [y.amended(x.belongs_to, x.chosen, x.late, _days_late(x, keys)) for x, y in listed]
    return [*amended, *submitted.values()]


def _days_late(item: PlayerKeys, keys: LeagueKeys) -> float | None:
    by_the_hour = keys.node["grading"]["late_penalty"]["per_hour"].is_given
    return item.days_late if by_the_hour else item.days_late and math.ceil(item.days_late)


def _take(submitted: dict[str, Work], item: PlayerKeys) -> Work | None:
    """Take out the submission that the item is about."""
    # A group's has the prefix only once the roster has shown it to be one.
    for id_ in (item.id, item.id.removeprefix(GROUP)) if item.id else ():
        if id_ in submitted:
            return submitted.pop(id_)
    if item.path:
        item.node["replaces"].complain(_NEEDS_SUBMISSION)
    else:
        item.node["path"].complain(worded("not_submitted", id=item.id, ids=listing(submitted, 5)))
    return None


def _has_opponents(keys: LeagueKeys, schedule: Schedule | None) -> bool:
    return keys.node["opponents"].is_given and (schedule is None or schedule.takes_opponents)


def read_others(
    keys: LeagueKeys, finder: PlayerFinder, schedule: Schedule | None, named: Sequence[Entry]
) -> list[Entry]:
    """The unranked players. `named` are those that the rubric marks students against."""
    node, game, others = keys.node["opponents"], finder.game, finder.find(*keys.opponents)
    if not _has_opponents(keys, schedule):
        if node.is_given:
            node.problems.notes.add(Note.of("idle_opponents"))
        others = [Entry(game.filler, builtin=game.filler)] if game and game.filler else []
        if schedule and schedule.one_at_a_table and game and game.min_seats > 1:
            if named and game.max_seats == 2:
                return list({each.id: each for each in named}.values())
            if not others:
                node.complain(worded("needs_opponents", schedule=schedule.name))
    renamed = [replace(each, id=opponent_id(each), ranked=False) for each in others]
    for entry in renamed:
        if any(other.id == entry.id and other.path != entry.path for other in renamed):
            node.complain(f"two are called {entry.id}; give one an `id:`")
    return renamed


def read_seats(
    keys: LeagueKeys, game: Game | None, schedule: Schedule | None, others: int, entered: int
) -> int:
    """`others` and `entered` count unranked players and contestants. `entered` is 0 if unknown."""
    node = keys.node
    least, most = (game.min_seats, game.max_seats) if game else (1, 1000)
    seats = most if keys.seats is None else keys.seats
    if not least <= seats <= most:
        span = str(most) if least == most else f"from {least} to {most}"
        node["seats"].complain(f"must be {span} in this game, not {seats}")
        return most
    has_opponents, alone = _has_opponents(keys, schedule), schedule and schedule.one_at_a_table
    if has_opponents and others >= seats and not (alone and seats == 2):
        node["opponents"].complain(f"{others} and a contestant do not fit in {seats} seats")

    players = 1 if alone else entered
    if others or has_opponents or not 0 < players < seats or game is None:
        return seats
    if players < least and not node.problems.found:  # or a player is just mistyped
        node["contestants"].complain(f"{game.name} needs at least {count(least, 'player')}")
    return players


def check_setup(keys: LeagueKeys, game: Game, setup: Setup) -> None:
    rules = {field.name for field in fields(game.Rules)}
    try:
        for key, message in game.check(setup):
            (keys.node["rules"] if key in rules else keys.node)[key].complain(message)
    except Exception as error:
        keys.node["game"].complain(f"{game.name}'s own check failed: {error!r}")
