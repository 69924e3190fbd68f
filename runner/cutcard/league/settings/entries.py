"""The players that a league file lists."""

from __future__ import annotations

import difflib
import glob
import math
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

from cutcard.core import Game
from cutcard.core.errors import ConfigError
from cutcard.core.text import listing, one_line
from cutcard.course.platforms.downloads import read_download
from cutcard.course.platforms.uploads import GROUP
from cutcard.match.commands import MissingProgram, find_program
from cutcard.plugins import pick
from cutcard.programs.entry import Entry, Recipe
from cutcard.programs.intake.files import Unreadable, disk_name, id_from_name, is_litter, list_path

from .document import Node, Problems
from .league_file import LeagueKeys, PlayerKeys
from .section import Section, path_from

BUILTIN = "builtin:"
_LONGEST_ID = 100


class EntryReader:
    def __init__(self, folder: Path, game: Game | None, problems: Problems) -> None:
        self.folder = folder
        self._game = game
        self._problems = problems
        self.submitted: dict[str, Entry] = {}  # those of the download that no item has amended

    def read_download(
        self, top: Section, keys: LeagueKeys, own_files: list[Path], sheets: list[Path]
    ) -> None:
        text = keys.submissions or ""
        path = path_from(text, self.folder)
        try:
            if not os.path.exists(path):
                raise no_such_path(text, path)
            entries, remarks = read_download(path, keys.zip_password, own_files, sheets)
        except (ConfigError, Unreadable, OSError) as error:
            top.complain("submissions", str(error))
            return
        self.submitted = {entry.id: entry for entry in entries}
        self._problems.warnings += remarks

    def read(self, node: Node, key: str) -> list[Entry]:
        """The entries that one item of a list stands for. A pattern may stand for many."""
        if isinstance(node.value, dict) and list(node.value) == ["builtin"]:  # `builtin: basic`
            node = Node(f"{BUILTIN}{node.value['builtin'].value}", node.line)
        try:
            if isinstance(node.value, str):
                return list(self._find(node.value))
            return self._read_mapping(Section(node, self._problems, key))
        except ConfigError as error:
            self._problems.add(node.line, key, str(error))
            return []

    def read_all(self, section: Section, key: str) -> list[Entry]:
        return [entry for node in section.items(key) for entry in self.read(node, key)]

    def _read_mapping(self, section: Section) -> list[Entry]:
        keys = section.read(PlayerKeys)
        id_, path, player = keys.id, keys.path, keys.player
        if id_ and id_ not in self.submitted and id_.removeprefix(GROUP) in self.submitted:
            id_ = id_.removeprefix(GROUP)  # it gets that id once the roster has shown it to be one
        command, build = read_recipe(section, keys)
        if player and command:
            section.complain("player", "picks a class, so it cannot go with `command:`")
        facts = _read_facts(section, keys)
        section.finish()
        if path is not None:
            found = list(self._find(path))
            if keys.replaces and (old := self.submitted.pop(id_ or "", None)):
                kept = ("student", "late", "submitted", "origins", "team")
                found = [
                    replace(each, **{key: getattr(old, key) for key in kept}) for each in found
                ]
            elif keys.replaces:
                section.complain("replaces", "needs the `id:` of one of the `submissions`")
        elif id_ in self.submitted:  # more about one student of the download
            found = [self.submitted.pop(id_)]
        else:
            if not section.has("path"):
                message = "is missing: give the player's file, folder or zip"
                if self.submitted:
                    message += f", since none of the `submissions` has the id {id_}"
                    message += f"; theirs are {listing(self.submitted, 5)}"
                    message += " (a team's has that of the member who handed it in)"
                section.complain("path", message)
            return []
        if id_ and len(found) > 1:
            section.complain("id", f"cannot name the {len(found)} players that {path} matches")
        if id_ and (id_ != one_line(id_, _LONGEST_ID) or ":" in id_):
            section.complain(
                "id", f"must be one line of up to {_LONGEST_ID} letters, with no colon"
            )
        for entry in found[:1]:
            if entry.builtin and (command or player):
                section.complain("path", "is a built-in player, which takes only an `id:`")
            # Without a build, a command's first word must be installed or be in the submission.
            key, words = ("build", build) if build else ("command", command)
            if words and entry.path and entry.path.is_dir():
                _check_program(section, key, words[0], entry.path)
        return [
            replace(each, id=id_ or each.id, player=player, command=command, build=build, **facts)
            for each in found
        ]

    def _find(self, text: str) -> Iterator[Entry]:
        if text.lower().startswith(BUILTIN):
            if self._game:  # otherwise the game's own error is enough
                names = {name: name for name in self._game.builtins}
                name = pick(text[len(BUILTIN) :].strip(), names, "built-in player")
                yield Entry(name, builtin=name)
            return
        for path in self._paths(text):
            name = disk_name(path.resolve().name if path.name in ("", "..") else path.name)
            yield Entry(
                id_from_name(name, path.is_dir()), items=partial(list_path, path), path=path
            )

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
        if self._game and text in self._game.builtins:
            raise ConfigError(f"there is no file or folder {text}; did you mean {BUILTIN}{text}?")
        raise no_such_path(text, path)


def _read_facts(section: Section, keys: PlayerKeys) -> dict[str, Any]:
    """What the teacher knows better than the download."""
    facts: dict[str, Any] = {"chosen": keys.chosen, "belongs_to": keys.belongs_to}
    late, days = keys.late, keys.days_late
    if days is not None:
        facts |= {"late": days > 0, "late_by": timedelta(days=math.ceil(days))}
        if late not in (None, days > 0):
            section.complain("days_late", "contradicts `late`")
    elif late is not None:
        facts["late"] = late
    return facts


def entries_at(text: str, game: Game) -> list[Entry]:
    """The entries that a path on the command line stands for."""
    problems = Problems("")
    entries = EntryReader(Path(), game, problems).read(Node(text), "")
    for id_, times in Counter(entry.id for entry in entries).items():
        if times > 1:
            problems.add(None, "", f"{times} of these have the id {id_}; check them one at a time")
    if problems.found:
        raise problems.error()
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


def read_recipe(section: Section, keys: LeagueKeys | PlayerKeys) -> Recipe:
    if keys.build and not keys.command:
        section.complain("build", "needs a `command:` that runs what it builds")
    return Recipe(keys.command, keys.build)


def _check_program(section: Section, key: str, name: str, folder: Path) -> None:
    if os.path.isabs(name) or ("/" not in name and not os.path.isfile(folder / name)):
        try:
            find_program(name)
        except MissingProgram as error:
            section.complain(key, str(error))


def opponent_id(entry: Entry) -> str:
    """An opponent's id. It has a colon, so it cannot clash with a contestant's."""
    return f"{'builtin' if entry.builtin else 'opponent'}:{entry.id}"
