"""What `cutcard init` writes: a template, or a sample league for an installed game."""

from dataclasses import dataclass
from pathlib import Path

from cutcard.core import Game
from cutcard.core.errors import ConfigError
from cutcard.files import write_all
from cutcard.programs.game_files import plain_player
from cutcard.programs.intake.files import Files, litter_in
from cutcard.programs.snapshots import read_tree

from .schema import league_schema

LEAGUE, GRADEBOOK, TEST = "league.yaml", "gradebook.csv", "test_game.py"
_SCHEMA = "league.schema.json"


@dataclass(frozen=True)
class Template:
    """A whole assignment, for a teacher to edit."""

    summary: str
    folder: str  # under configs/

    def files(self) -> Files:
        return _read_sample(f"configs/{self.folder}")


TEMPLATES = {
    "new-game": Template("a very small game, to turn into your own", "new_game"),
    "hosted-game": Template("a course's own engine, hosted unchanged", "crossing"),
    "connect_four": Template("a board game, with opponents that search", "connect_four"),
}


def samples_folder() -> Path:
    """The folder that holds contestants/ and configs/, in a wheel or in a checkout."""
    package = Path(__file__).parents[1]
    return package / "_samples" if (package / "_samples").is_dir() else package.parents[1]


def sample_league(game: Game) -> Files:
    folder = f"configs/{game.name}"
    if type(game).__module__.startswith("cutcard.games.") and (samples_folder() / folder).is_dir():
        return _read_sample(folder)
    return {LEAGUE: _league_for(game).encode(), "players/my_player.py": plain_player(game).encode()}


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


def _read_sample(folder: str) -> Files:
    """Without what running it in a checkout leaves behind."""
    files = read_tree(samples_folder() / folder)
    return {name: data for name, data in files.items() if not litter_in(name, {"results"})}


def _league_for(game: Game) -> str:
    """A league with a rubric, for any game. Students are marked against a built-in player."""
    lines = [f"game: {game.name}", "deals: 5", "contestants:", "  - players/*.py"]
    lines += [f"  - builtin:{name}" for name in game.builtins]
    criteria = ["{name: No faults, points: 20, test: no_faults}"]
    if name := game.filler or next(iter(game.builtins), None):
        rival = f"builtin:{name}"
        lines += [f"opponents: [{rival}]"] if game.max_seats > 1 else []
        if game.min_seats == game.max_seats == 2 and game.default_scoring == "wins":
            test = f"test: win_rate, against: {rival}, zero_at: 50%, full_at: 90%"
        else:
            test = f"test: beats, player: {rival}"
        criteria += [f"{{name: Beats {name}, points: 80, {test}}}"]
    elif game.min_seats > 1:
        lines += ["schedule: round_robin  # for marks, list `opponents` in place of this line"]
    lines += ["grading:", "  criteria:", *(f"    - {each}" for each in criteria)]
    return "\n".join([*lines, ""])
