"""What `cutcard init` writes: a template, or a sample league for an installed game."""

from pathlib import Path

from cutcard.core import Game
from cutcard.core.errors import ConfigError
from cutcard.files import write_all
from cutcard.programs.game_files import is_ours, plain_player
from cutcard.programs.intake.files import Files, litter_in
from cutcard.programs.snapshots import read_tree

from .schema import league_schema
from .templating import render

LEAGUE, _SCHEMA = "league.yaml", "league.schema.json"


# Whole assignments for a teacher to edit, each with its folder under configs/ and its summary.
TEMPLATES = {
    "new-game": ("new_game", "a very small game, to turn into your own"),
    "hosted-game": ("crossing", "a course's own engine, hosted unchanged"),
    "connect_four": ("connect_four", "a board game, with opponents that search"),
}


def samples_folder() -> Path:
    """The folder that holds contestants/ and configs/, in a wheel or in a checkout."""
    package = Path(__file__).parents[1]
    return package / "_samples" if (package / "_samples").is_dir() else package.parents[1]


def sample_league(game: Game) -> Files:
    if is_ours(type(game)) and (samples_folder() / "configs" / game.name).is_dir():
        return read_sample(game.name)
    league = render("any_league.yaml", game=game)
    return {LEAGUE: league.encode(), "players/my_player.py": plain_player(game).encode()}


def write_sample(files: Files, folder: Path) -> None:
    for_editors = f"# yaml-language-server: $schema={_SCHEMA}\n".encode()
    schema = {LEAGUE: for_editors + files[LEAGUE], _SCHEMA: league_schema().encode()}
    write_new(folder, files | schema)


def write_new(folder: Path, files: Files) -> None:
    """Write `files` under `folder`, or none of them if any would replace somebody's work."""
    if folder.exists() and not folder.is_dir():
        raise ConfigError(f"{folder} is a file; give a folder")
    for name, data in files.items():
        path = folder / name
        in_the_way = [each for each in path.parents if each.is_file()]
        if path.is_dir() or (path.exists() and path.read_bytes() != data):
            in_the_way.append(path)
        if in_the_way:
            raise ConfigError(f"{in_the_way[0]} already exists; give another folder")
    write_all(folder, files, tidy=True)


def read_sample(folder: str) -> Files:
    """Without what running it in a checkout leaves behind."""
    files = read_tree(samples_folder() / "configs" / folder)
    return {name: data for name, data in files.items() if not litter_in(name, {"results"})}
