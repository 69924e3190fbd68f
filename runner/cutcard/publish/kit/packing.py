"""Write a league, its game and cutcard itself out again, for students or for an autograder."""

import base64
import hashlib
import json
import posixpath
import re
import subprocess
import sys
import tempfile
from collections.abc import Collection, Sequence
from dataclasses import asdict
from importlib import metadata
from pathlib import Path
from typing import Any

import yaml

from cutcard import __version__
from cutcard.core import Game
from cutcard.core.game import public_rules
from cutcard.core.paths import inner_path
from cutcard.core.text import ConfigError, Context, worded
from cutcard.grading.fitness import check_fit_for_marks
from cutcard.grading.rubric.criterion import Criterion
from cutcard.grading.rubric.rubric import Assignment
from cutcard.grading.rubric.tests import PytestFile
from cutcard.grading.teachers_tests import TeachersTests, files_of
from cutcard.league.runner import open_runner
from cutcard.league.settings.entries import BUILTIN
from cutcard.load import load_league
from cutcard.match.spec import PluginFile
from cutcard.programs.entry import Entry
from cutcard.programs.game_files import bundle_of, data_of, is_from, parts_of, staff_files
from cutcard.programs.intake.archives import unpack, zip_of
from cutcard.programs.intake.files import (
    MOST_BYTES,
    Files,
    Submission,
    Unreadable,
    list_path,
    litter_in,
)
from cutcard.programs.snapshots import read_tree
from cutcard.publish.samples import samples_folder, write_new
from cutcard.store.folder import file_stems

WHEEL = f"cutcard-{__version__}-py3-none-any.whl"
_WHEEL_INFO = Path(__file__).with_name("wheel_info")


def game_for_students(league: Assignment, plugin: PluginFile, public: Collection[str]) -> Files:
    """The plugin goes as it is, so nothing in it may be secret."""
    game = league.game
    for other in league.registry.games().values():
        if other.name != game.name and is_from(other, plugin):
            raise ConfigError(worded("kit_has_other_game", plugin=plugin, other=other))
    if plugin.modules:
        modules = [path for path, _ in plugin.modules]
        raise ConfigError(worded("kit_needs_modules", plugin=plugin, modules=modules))
    if data := data_of(plugin, [game], public_rules(game, league.terms.setup)):
        raise ConfigError(worded("kit_needs_data", plugin=plugin, data=[*data]))
    rules, defaults = league.terms.setup.rules, json.loads(json.dumps(asdict(game.Rules())))
    for name in game.secret_rules:
        if defaults[name] and defaults[name] == json.loads(json.dumps(rules[name])):
            raise ConfigError(worded("kit_has_secret_rule", plugin=plugin, name=name))
    return plugin.sources | bundle_of(plugin, [game]) | staff_players(game, public)


def staff_players(game: Game, names: Collection[str]) -> Files:
    files = {}
    for name, path in staff_files(game).items():
        if name not in names:
            continue
        place = inner_path(game.builtins[name])
        if place is None or not path.exists():
            raise ConfigError(worded("builtin_outside_plugin", name=name, path=path))
        folder = place if path.is_dir() else posixpath.dirname(place)
        for item in (item for part in parts_of(path) for item in list_path(part)):
            if not item.is_link and not litter_in(item.name, set()):
                files[posixpath.join(folder, item.name)] = item.read(MOST_BYTES)
    return files


def check_kept_apart(league: Assignment) -> None:
    """A file is given away whole, so no other player of the teacher's may share it."""
    staff = staff_files(league.game)
    given = {each.builtin for each in league.practice_opponents}
    criteria = league.rubric.criteria if league.rubric else ()
    best = {x.builtin for each in criteria if isinstance(x := each.written.get("full_at"), Entry)}
    if (filler := league.game.filler) in staff.keys() - given and filler in best:
        raise ConfigError(worded("kit_has_best_player", file=league.file, filler=filler))
    given.add(filler)
    public = {(x.path, x.player) for x in league.practice_opponents if x.path}
    public |= {(path, "") for name, path in staff.items() if name in given}
    holders = [path for path, _ in public]
    holders += [part for name in staff.keys() & given for part in parts_of(staff[name])]
    references = league.rubric.references if league.rubric else ()
    own = {x.id.rpartition(":")[2]: (x.path, x.player) for x in (*league.others, *references)}
    own |= {name: (path, "") for name, path in staff.items()}
    for name, (path, player) in own.items():
        if path and (path, player) not in public:
            for holder in (x for x in holders if path.resolve().is_relative_to(x.resolve())):
                raise ConfigError(worded("kit_has_player", file=league.file, name=name, at=holder))


def terms_of(league: Assignment) -> dict[str, Any]:
    """The league file's public keys, with the values that were filled in when it was read."""
    return league.keys.for_students() | {
        "name": league.name,
        "seats": league.terms.setup.seats,
        "rules": public_rules(league.game, league.terms.setup),
        "scoring": league.scoring.name,
        **league.scoring.written_keys,
        "schedule": "gauntlet",
    }


def left_out(criteria: Sequence[Criterion], kept: Sequence[Criterion]) -> list[str]:
    """For a student, who must not take a part of the mark for the whole."""
    return [f"{each.name} ({each.points:g} points)" for each in criteria if each not in kept]


def as_yaml(settings: dict[str, Any]) -> bytes:
    kept = {key: value for key, value in settings.items() if value not in (None, [], {})}
    return yaml.safe_dump(kept, sort_keys=False, allow_unicode=True).encode()


class Packer:
    """Gathers the files of the teacher's own players, as the league that lists them is written."""

    def __init__(self, league: Assignment, folder: str) -> None:
        self.files: Files = {}
        self._league = league
        self._folder = folder

    def criterion(self, criterion: Criterion, for_students: bool = False) -> dict[str, Any]:
        keys = {
            k: self.player(v) if isinstance(v, Entry) else v for k, v in criterion.written.items()
        }
        if isinstance(paper := criterion.settings, PytestFile):
            folder = f"tests/{file_stems([criterion.name])[criterion.name]}"
            name, files = paper.path.name, files_of(paper, self._league)
            # What lies beside a public file may be hidden.
            self.files |= {f"{folder}/{x}": files[x] for x in ([name] if for_students else files)}
            keys["from"] = f"{folder}/{name}"
        return keys

    def player(self, entry: Entry) -> Any:
        if entry.builtin:
            return f"{BUILTIN}{entry.builtin}"
        own, id_ = Submission(), entry.id.rpartition(":")[2]
        try:
            unpack(entry.items(), own, self._league.zip_password, holds_player=lambda _: True)
        except Unreadable as error:
            raise ConfigError(f"cannot read {entry.path}: {error}") from None
        folder = f"{self._folder}/{file_stems([entry.id])[entry.id]}"
        self.files |= {f"{folder}/{name}": data for name, data in own.files.items()}
        listed = {"id": id_, "path": folder, "player": entry.player}
        more = {"command": list(entry.command), "build": list(entry.build)}
        return {key: value for key, value in (listed | more).items() if value}


def problems_of(files: Files, league_file: str) -> str | None:
    """Load the packed league as the other machine will, so that we find any problem first.

    That takes a fresh process, since an engine may not bear being imported twice.
    """
    with tempfile.TemporaryDirectory() as folder:
        write_new(Path(folder), files)
        packed = str(Path(folder, league_file))
        command = [sys.executable, "-P", "-X", "utf8", "-m", __name__, packed]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    problems = re.sub(rf"{re.escape(packed)}(:\d+)?: ", "", done.stderr.strip())
    return (problems or "loading it ended the process") if done.returncode else None


if __name__ == "__main__":
    try:
        league = load_league(Path(sys.argv[1]))
        rubric = league.rubric and check_fit_for_marks(league)
        if rubric and any(isinstance(each.settings, PytestFile) for each in rubric.criteria):
            with open_runner(league, Context()) as runner:
                TeachersTests(runner, rubric)
    except ConfigError as error:
        sys.exit(str(error))


def requirement(game: Game) -> str:
    """What to give pip."""
    return f"{WHEEL}[{game.extra}]" if game.extra else WHEEL


def wheel(for_notebooks: bool = True) -> bytes:
    """IPython is a third of what cutcard installs, and only a notebook needs it."""
    wanted = yaml.safe_load(Path(__file__).with_name("wheel.yaml").read_bytes())
    package, samples = read_tree(Path(__file__).parents[2]), tuple(wanted["samples"])
    files = {f"cutcard/{n}": x for n, x in package.items() if not litter_in(n, {"_samples"})}
    for folder in ("contestants", "configs", "docs"):
        for name, data in read_tree(samples_folder() / folder).items():
            if f"{folder}/{name}".startswith(samples) and not litter_in(name, set()):
                files[f"cutcard/_samples/{folder}/{name}"] = data

    installed, info = metadata.distribution("cutcard"), f"cutcard-{__version__}.dist-info"
    facts = installed.metadata
    lines = ["Metadata-Version: 2.4", "Name: cutcard", f"Version: {__version__}"]
    lines += [f"{key}: {value}" for key in wanted["facts"] for value in facts.get_all(key) or ()]
    lines = [x for x in lines if for_notebooks or not x.startswith("Requires-Dist: ipython")]
    files[f"{info}/METADATA"] = "\n".join([*lines, ""]).encode()
    for name in facts.get_all("License-File") or ():
        files[f"{info}/licenses/{name}"] = (installed.read_text(f"licenses/{name}") or "").encode()
    files |= {f"{info}/{name}": data for name, data in read_tree(_WHEEL_INFO).items()}
    record = ""
    for name, data in sorted(files.items()):
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
        record += f"{name},sha256={digest},{len(data)}\n"
    return zip_of(files | {f"{info}/RECORD": f"{record}{info}/RECORD,,\n".encode()})
