"""The sample players and leagues that ship with cutcard."""

from __future__ import annotations

from pathlib import Path

from cutcard.core import Game
from cutcard.core.errors import ConfigError
from cutcard.intake.files import Files, litter_in
from cutcard.runtimes.python import starter
from cutcard.runtimes.snapshots import read_tree
from cutcard.runtimes.starters import samples_folder
from cutcard.store.writing import write_all

from .schema import league_schema

_SCHEMA = "league.schema.json"


def write_starter_league(game: Game, folder: Path) -> Path:
    config = samples_folder() / "configs" / f"{game.name}.yaml"
    if type(game).__module__.startswith("cutcard.games.") and config.is_file():
        players = read_tree(samples_folder() / "contestants" / game.name)
        league = config.read_bytes().replace(f"../contestants/{game.name}".encode(), b"players")
    else:
        players = {"my_player.py": starter(game).encode()}
        lines = [f"game: {game.name}", "deals: 2", "seed: demo", "contestants:", "  - players/*.py"]
        lines += [f"  - builtin:{name}" for name in game.builtins]
        league = "\n".join([*lines, ""]).encode()
    for_editors = f"# yaml-language-server: $schema={_SCHEMA}\n".encode()
    files = {f"players/{n}": data for n, data in players.items() if not litter_in(n, set())}
    files = {"league.yaml": for_editors + league, _SCHEMA: league_schema().encode()} | files
    write_new(folder, files)
    return folder / "league.yaml"


def write_new(folder: Path, files: Files) -> None:
    """Write `files` under `folder`, or none of them if any would replace somebody's work."""
    if folder.exists() and not folder.is_dir():
        raise ConfigError(f"{folder} is a file; give a folder")
    for name, data in files.items():
        if (folder / name).exists() and (folder / name).read_bytes() != data:
            raise ConfigError(f"{folder / name} already exists; give another folder")
    write_all(folder, files)
