"""Import a submission, and find its player class or whatever else is asked for by name."""

import importlib
import importlib.util
import json
import os
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import Any, NamedTuple

from ._libraries import stand_in_for_main
from ._notebook import NotebookLoader, expect_notebooks, is_notebook
from ._player import Player

ABOUT_THE_WORK = ".cutcard/work.json"  # in a hosted player's folder; `Work` reads it


class LoadError(Exception):
    """The submission does not hold exactly one player."""

    def __init__(self, message: str, several: bool = False) -> None:
        super().__init__(message)
        self.several = several  # so that the teacher could choose


class Candidate(NamedTuple):
    name: str
    file: str
    ancestors: tuple[str, ...]


def load_player(arguments: Sequence[str], seat: int) -> tuple[type[Player], type[Player]]:
    """The class that plays in a seat, and its base class.

    The arguments are the base class as ``module:Class``, the class to play or "", the student's
    ids, and the files that may define the player. Where each role has a base class of its own,
    the first is a JSON list, with each seat's base class, class to play and files.
    """
    reference, wanted, ids, *files = arguments
    if reference.startswith("["):
        reference, wanted, files = json.loads(reference)[seat - 1]
    home, _, name = reference.partition(":")
    base = getattr(importlib.import_module(home), name)

    stand_in_for_main(files)
    expect_notebooks(files)
    return _subclass_in(files, base, wanted, ids.split(), is_first=True), base


class Work:
    """A student's code, under the names by which an engine or a teacher's test asks for it."""

    def __init__(self, entry: str) -> None:
        """`entry` is the player's file or folder, or "" if the game has none."""
        self._entry = entry
        self._loaded: dict[str, Any] = {}
        self._about: dict[str, Any] = {"starters": [], "files": [entry], "wanted": "", "ids": []}
        if os.path.exists(ABOUT_THE_WORK):
            with open(ABOUT_THE_WORK, encoding="utf-8") as file:
                self._about = json.load(file)
        elif entry.endswith(".py") and not os.path.exists("my_player.py"):
            self._about["starters"] = ["my_player"]
        if os.path.dirname(entry):  # so that it can import what was handed in beside it
            sys.path.append(os.path.abspath(os.path.dirname(entry)))
        stand_in_for_main([entry])

    def load(self, name: str) -> Any:
        """A module, or for ``module:Base`` the student's subclass of that class."""
        (module, _, base), about = name.partition(":"), self._about
        if name in self._loaded:
            return self._loaded[name]
        if base:
            parent = getattr(importlib.import_module(module), base)
            found = _subclass_in(about["files"], parent, about["wanted"], about["ids"])
        elif module in about["starters"]:  # whose name stands for the student's own file
            found = _already_imported(self._entry) or _import(self._entry)
        else:
            found = importlib.import_module(module)
        return self._loaded.setdefault(name, found)

    def find(self, module: str, name: str) -> Any:
        """A class or a function."""
        found = self.load(module)
        file = os.path.relpath(getattr(found, "__file__", None) or module)
        for part in name.split("."):
            if not hasattr(found, part):
                raise LoadError(f"{file} has no class or function called {name}")
            found = getattr(found, part)
        return found


def _subclass_in(
    files: list[str], base: type, wanted: str, ids: list[str], is_first: bool = False
) -> Any:
    found: dict[Candidate, type] = {}
    for file in files:
        # Looking through a forked process's modules is slow, so it is skipped if nothing has run.
        module = (not (is_first and file == files[0]) and _already_imported(file)) or _import(file)
        for member in vars(module).values():
            is_player = isinstance(member, type) and issubclass(member, base) and member is not base
            if is_player and member.__module__ == module.__name__:
                ancestors = tuple(each.__name__ for each in member.__mro__[1:])
                found[Candidate(member.__name__, file, ancestors)] = member
    if not found:
        place = ", ".join(files) or "any file"
        raise LoadError(f"no player class in {place}: define one subclass of {base.__name__}")
    return found[choose(list(found), wanted, ids)]


def choose(found: list[Candidate], wanted: str, ids: list[str]) -> Candidate:
    """The player among a submission's classes, in any language. This never guesses.

    `wanted` is the class that the league file names, if any. `ids` are the student's.
    """

    def listed(classes: list[Candidate]) -> str:
        return ", ".join(f"{each.name} in {each.file}" for each in classes[:20])

    def named_after_student(name: str) -> bool:
        return any(holds_id(name, each) for each in ids)

    def ends_in_id(name: str) -> bool:
        return any(holds_id(name, each) and name.lower().endswith(each.lower()) for each in ids)

    chosen = [each for each in found if not wanted or wanted in (each.name, each.file)]
    if wanted and not chosen:
        raise LoadError(f"no player class is called {wanted}; found {listed(found)}")
    # A class that another extends is that one's helper.
    helpers = {name for each in chosen for name in each.ancestors if name != each.name}
    chosen = [each for each in chosen if each.name not in helpers] or chosen
    by_class = [each for each in chosen if named_after_student(each.name)]
    by_file = [each for each in chosen if named_after_student(os.path.basename(each.file))]
    chosen = by_class or by_file or chosen
    # PlayerB01 is meant, and not PlayerB01Old.
    by_class = [each for each in chosen if ends_in_id(each.name)]
    by_file = [each for each in chosen if ends_in_id(os.path.basename(each.file).partition(".")[0])]
    chosen = by_class or by_file or chosen
    if len(chosen) > 1:
        raise LoadError(f"several player classes: {listed(chosen)}", several=True)
    return chosen[0]


def holds_id(name: str, owner: str) -> bool:
    """Whether a class or file is named after an entrant, as PlayerB123 is after b123.

    Only an id with digits counts: a word such as "player" would match by chance.
    """
    if len(owner) < 2 or not any(letter.isdigit() for letter in owner):
        return False
    before, match, after = name.lower().partition(owner.lower())
    runs_on = after[:1].isdigit() or (before[-1:].isdigit() and owner[0].isdigit())
    return bool(match) and not runs_on


def _import_own(package: str) -> bool:
    """Import a folder of the submission, unless an installed module has its name."""
    spec = importlib.util.find_spec(package)
    if not spec or os.path.abspath(package) not in (spec.submodule_search_locations or ()):
        return False
    return bool(importlib.import_module(package))


def _already_imported(file: str) -> ModuleType | None:
    path, modules = os.path.abspath(file), list(sys.modules.values())
    return next((each for each in modules if getattr(each, "__file__", None) == path), None)


def _import(file: str) -> ModuleType:
    path = os.path.abspath(file)
    folder, name = os.path.split(path[:-3])
    parts = file[:-3].split("/")
    in_package = len(parts) > 1 and all(map(str.isidentifier, parts)) and _import_own(parts[0])
    if folder not in sys.path:  # only now, or bot/bot.py would hide the package bot
        sys.path.insert(0, folder)
    if in_package:  # so that relative imports work
        return importlib.import_module(".".join(parts).removesuffix(".__init__"))
    if name in sys.modules or name in sys.stdlib_module_names or "." in name:
        name = "submitted_" + "_".join(parts).replace(".", "_")
    loader = NotebookLoader(name, path) if is_notebook(path) else None
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
