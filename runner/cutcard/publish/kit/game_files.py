"""The files of a local game that go to another machine: for students, or for an autograder."""

import json
import posixpath
from collections.abc import Collection
from dataclasses import asdict

from cutcard.core import Game
from cutcard.core.errors import ConfigError
from cutcard.core.game import public_rules
from cutcard.core.paths import inner_path
from cutcard.core.text import listing
from cutcard.grading.assignment import Assignment
from cutcard.match.spec import PluginFile
from cutcard.programs.data_files import data_of
from cutcard.programs.entry import Entry
from cutcard.programs.game_files import bundle_of, is_from, parts_of, staff_files
from cutcard.programs.intake.files import MOST_BYTES, Files, list_path, litter_in


def game_for_staff(league: Assignment) -> Files:
    files = _staff_players(league.game, league.game.builtins)
    for bundle in league.registry.bundles:
        files |= bundle
    return files


def game_for_students(league: Assignment, plugin: PluginFile, public: Collection[str]) -> Files:
    """The plugin goes as it is, so nothing in it may be secret."""
    game, whole = league.game, f"the kit holds all of {plugin.path}"
    for other in league.registry.games().values():
        if other.name != game.name and is_from(other, plugin):
            raise ConfigError(f"{whole}, so move the game {other.name} to another plugin")
    if plugin.modules:
        raise ConfigError(
            f"the kit would need {listing(dict(plugin.modules))}, which {plugin.path} imports. "
            "Move what is public into the handout, and keep the rest out of this plugin"
        )
    if data := data_of(plugin, [game], public_rules(game, league.terms.setup)):
        raise ConfigError(
            f"the kit would need {listing(data)}, which {plugin.path} reads. Move what is public "
            "into the handout, and name a private file only in one of the `secret_rules`"
        )
    rules, defaults = league.terms.setup.rules, json.loads(json.dumps(asdict(game.Rules())))
    for name in game.secret_rules:
        if defaults[name] and defaults[name] == json.loads(json.dumps(rules[name])):
            raise ConfigError(
                f"{whole}, which would give away the secret rule `{name}`. Give it another "
                "default there, and its real value under `rules:` in the league file"
            )
    return plugin.sources | bundle_of(plugin, [game]) | _staff_players(game, public)


def _staff_players(game: Game, names: Collection[str]) -> Files:
    files = {}
    for name, path in staff_files(game).items():
        if name not in names:
            continue
        place = inner_path(game.builtins[name])
        if place is None or not path.exists():
            raise ConfigError(
                f"to be copied, builtin:{name} must lie in the plugin's folder: {path}"
            )
        folder = place if path.is_dir() else posixpath.dirname(place)
        for item in (item for part in parts_of(path) for item in list_path(part)):
            if not item.is_link and not litter_in(item.name, set()):
                files[posixpath.join(folder, item.name)] = item.read(MOST_BYTES)
    return files


def check_kept_apart(league: Assignment) -> None:
    """A file is given away whole, so no other player of the teacher's may share it."""
    staff = staff_files(league.game)
    given = {each.builtin for each in league.practice_opponents}
    if (filler := league.game.filler) in staff.keys() - given and filler in _full_marks(league):
        raise ConfigError(
            f"{league.file}: the kit would give away {filler}, which is the game's filler and "
            "earns full marks. Make another the filler, or list it under `practice_opponents`"
        )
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
                raise ConfigError(
                    f"{league.file}: the kit would give away {name}, since a practice opponent "
                    f"needs {holder}. Move it out, or list it under `practice_opponents` too"
                )


def _full_marks(league: Assignment) -> set[str | None]:
    """The built-in players that a criterion gives full points for playing as well as."""
    criteria = league.rubric.criteria if league.rubric else ()
    return {x.builtin for each in criteria if isinstance(x := each.written.get("full_at"), Entry)}
