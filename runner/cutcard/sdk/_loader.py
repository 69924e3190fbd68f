"""Import a submission and pick its player class."""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
from types import ModuleType

from ._player import Player


class LoadError(Exception):
    """The submission does not hold exactly one player."""


def find_base(reference: str) -> type[Player]:
    """The class that ``module:Class`` names."""
    module, _, name = reference.partition(":")
    base: type[Player] = getattr(importlib.import_module(module), name)
    return base


def find_player(files: list[str], base: type[Player], wanted: str, owner: str) -> type[Player]:
    """The one subclass of `base` in `files`.

    `wanted` is the class that the league file names, if any. `owner` is the entrant's id.
    """
    found: dict[type[Player], str] = {}
    for file in files:
        module = _import(file)
        for member in vars(module).values():
            is_player = isinstance(member, type) and issubclass(member, base) and member is not base
            if is_player and member.__module__ == module.__name__:
                found[member] = file
    if not found:
        raise LoadError(
            f"no player class in {', '.join(files)}: define one subclass of {base.__name__}"
        )

    def listed(classes: list[type[Player]]) -> str:
        return ", ".join(f"{each.__name__} in {found[each]}" for each in classes)

    if wanted:
        chosen = [each for each in found if each.__name__ == wanted]
        if not chosen:
            raise LoadError(f"no player class is called {wanted}; found {listed([*found])}")
    else:
        # A class that another extends is that one's helper.
        chosen = [one for one in found if not any(one in other.__mro__[1:] for other in found)]
        chosen = (
            [each for each in chosen if holds_id(each.__name__, owner)]
            or [each for each in chosen if holds_id(os.path.basename(found[each])[:-3], owner)]
            or chosen
        )
    if len(chosen) > 1:
        raise LoadError(
            f"several player classes: {listed(chosen)}. "
            "Keep one, or name it with `player:` in the league file"
        )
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


def _import(file: str) -> ModuleType:
    path = os.path.abspath(file)
    for module in list(sys.modules.values()):
        if getattr(module, "__file__", None) == path:  # an earlier file imported it
            return module
    folder, name = os.path.split(path[:-3])
    if folder not in sys.path:
        sys.path.insert(0, folder)
    parts = file[:-3].split("/")
    if len(parts) > 1 and all(map(str.isidentifier, parts)) and parts[0] not in sys.modules:
        # As a member of its package, so that relative imports work.
        return importlib.import_module(".".join(parts).removesuffix(".__init__"))
    if name in sys.modules or name in sys.stdlib_module_names or "." in name:
        name = "submitted_" + "_".join(parts).replace(".", "_")
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
