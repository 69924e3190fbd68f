"""The files that belong to a game: its handout, which is public, and its staff's players."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

from cutcard.core import Game
from cutcard.core.errors import ConfigError
from cutcard.core.paths import module_names
from cutcard.match.hosted.game import HostedGame, programs_of
from cutcard.match.spec import PluginFile
from cutcard.sandbox.imports import imported_by
from cutcard.sdk._host import HANDOUT_MODULES

from .handout import Handout, read_handout
from .intake.files import Files
from .local_plugins import USUAL_HANDOUT, module_name, plugin_file


def handout_of(game: Game) -> Handout | None:
    kind: Any = type(game)
    entries = tuple(each.file for each in programs_of(game)) or tuple(filter(None, [game.entry]))
    if game.handout is not None:
        return _read(kind, game.handout, entries)
    if isinstance(game, HostedGame):  # whose engine and rules may all be in the plugin
        return Handout(USUAL_HANDOUT, _home(kind) / "no handout", {}, tuple(map(str, entries)))
    return None


@lru_cache(16)  # a plugin's classes are new each time that it is loaded, so an edit is seen
def _read(kind: type, name: str, entries: tuple[object, ...]) -> Handout:
    try:
        return read_handout(_home(kind), name, entries)
    except OSError as error:
        raise ConfigError(f"cannot read {error.filename}: {error.strerror}") from None


def _home(kind: type) -> Path:
    plugin = plugin_file(kind)
    if plugin is None:
        raise ConfigError(
            "a game that has a handout or staff files must be defined in a local plugin; "
            "list its file under `plugins`"
        )
    return Path(plugin.path).parent


def staff_files(game: Game) -> dict[str, Path]:
    """The built-in players that are files or folders."""
    return {
        name: _home(type(game)) / str(each).replace("\\", "/")
        for name, each in game.builtins.items()
        if not isinstance(each, type)
    }


def parts_of(player: Path) -> list[Path]:
    """A staff player's folder, or its file with the modules beside that which it imports."""
    parts = [player]
    for part in parts:  # which grows as we go
        if part.suffix == ".py" and part.is_file():
            beside = [player.with_name(f"{name}.py") for name in imported_by(part.read_bytes())]
            parts += sorted(each for each in beside if each.is_file() and each not in parts)
    return parts


def is_in_handout(cls: type, game: Game) -> bool:
    handout = handout_of(game)
    if handout is None or plugin_file(cls):
        return False
    return module_name(cls).partition(".")[0] in module_names(handout.files)


def check_assignment(game: Game) -> None:
    handout, staff, plugin = handout_of(game), staff_files(game), plugin_file(type(game))
    if handout is None or plugin is None:
        if game.entry:
            raise ConfigError("it has an `entry`, so it needs a `handout` to hold that")
        return
    if game.entry and game.handout and not programs_of(game) and not handout.starter:
        raise ConfigError(f"its `entry`, {game.entry}, is not in {handout.path}; add a starter")
    for name, path in staff.items():
        if handout.holds(path):
            raise ConfigError(
                f"the staff player {name} lies in the handout, all of which is public. "
                f"Move {path} out of it"
            )
    beside = module_names(dict(plugin.modules))
    if handout.name in beside:
        raise ConfigError(f"import the handout's modules without `{handout.name}.` in front")
    if twice := beside & module_names(handout.files):
        raise ConfigError(
            f"the module {min(twice)} is both in the handout and beside the plugin; keep one"
        )


def is_from(game: Game, plugin: PluginFile) -> bool:
    home = plugin_file(type(game))
    return home is not None and home.path == plugin.path


def bundle_of(plugin: PluginFile, games: Iterable[Game]) -> Files:
    """All that it takes to load a plugin elsewhere, if its games have handouts."""
    handouts = [handout_of(each) for each in games if is_from(each, plugin)]
    files = {f"{x.name}/{name}": data for x in handouts if x for name, data in x.files.items()}
    return files | plugin.sources if any(handouts) else {}


def with_handout(files: Files, game: Game) -> Files:
    """A player's files, among those that every player gets."""
    handout = handout_of(game)
    if handout is None:
        return files
    modules = " ".join(sorted(module_names(handout.files)))
    return handout.given | files | {HANDOUT_MODULES: modules.encode()}
