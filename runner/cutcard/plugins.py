"""The hooks that plugins implement, and the registry that finds their implementations."""

import contextlib
import dataclasses
import itertools
import json
import os
import re
import traceback
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

import pluggy

from cutcard.cache import users_cache
from cutcard.core import Game, hookimpl
from cutcard.core.game import base_classes, classes_of
from cutcard.core.text import ConfigError, suggest, worded
from cutcard.games import openspiel
from cutcard.games.blackjack import Blackjack
from cutcard.games.highlow import HighLow
from cutcard.match.kinds import kind_of
from cutcard.match.spec import PluginFile, Terms
from cutcard.programs import game_files, hosted
from cutcard.programs.builder import Runtime
from cutcard.programs.game_files import data_of, has_local_handout, installed_handout
from cutcard.programs.importing import execute, import_from, load_installed
from cutcard.programs.intake.files import Files
from cutcard.programs.snapshots import digest_of, intact
from cutcard.sandbox.sandbox import Sandbox
from cutcard.sdk import Player

hookspec = pluggy.HookspecMarker("cutcard")


class Hooks:
    """Only `cutcard_games` is stable. The others may change between releases."""

    @hookspec
    def cutcard_games(self) -> Any:
        """Instances of `cutcard.core.Game`."""

    # These take nothing either, and each gives instances of its own class.
    cutcard_schedules = cutcard_games  # cutcard.schedules.Schedule
    cutcard_scorings = cutcard_games  # cutcard.scoring.Scoring
    cutcard_runtimes = cutcard_games  # cutcard.runtimes.Runtime
    cutcard_rubric_tests = cutcard_games  # cutcard.rubric.RubricTest

    @hookspec
    def cutcard_match_finished(self, result: Any) -> None:
        """Told of each `MatchResult` once it is stored."""


class _BuiltIn:
    @hookimpl
    def cutcard_games(self) -> list[Game]:
        return [Blackjack(), HighLow()]


def plain_name(name: str) -> str:
    """A name without the differences that people do not mean: `Round-Robin`, `high_low`."""
    return re.sub(r"[-_ ]", "", unicodedata.normalize("NFKC", name).lower())


class Registry:
    """The installed plugins, and one league's local ones.

    Plugins that were `stored` with results are taken as they are, whatever we ask of new ones.
    """

    # Those that a league file has named, which this process therefore trusts.
    loaded: ClassVar[dict[tuple[PluginFile, ...], "Registry"]] = {}

    def __init__(
        self, files: Sequence[PluginFile] = (), stored: bool = False, rules: object = ()
    ) -> None:
        """The league's `rules` may name data files."""
        self._stored, self._rules = stored, rules
        self._manager = pluggy.PluginManager("cutcard")
        self._manager.add_hookspecs(Hooks)
        self._manager.register(_BuiltIn(), __name__)
        with _blaming("an installed plugin"):
            for point in entry_points(group="cutcard"):
                self._manager.register(load_installed(point), point.name)
        self.files: list[PluginFile] = []  # as given, but each with its games and its bundle
        self.bundles: list[Files] = []  # all that it takes to load each one elsewhere
        for file in files:
            # It may read its data as it loads. One that is stored is in its folder already.
            home = os.curdir if stored else os.path.dirname(file.path)
            with _blaming(f"the plugin {file.path}"), contextlib.chdir(home):
                self.files.append(self._load(file))
        if files and not stored:
            self.loaded[tuple(self.files)] = self

    def _load(self, file: PluginFile) -> PluginFile:
        known = () if self._stored else self.games()
        module = execute(file, self._stored)
        self._manager.register(module, name=file.path)
        self._manager.check_pending()
        if not self._manager.get_hookcallers(module):
            raise ConfigError(worded("no_hook", path=file.path))
        if self._stored:
            return file
        games = [each for name, each in self.games().items() if name not in known]
        for game in games:
            _check(game)
        bundle = game_files.bundle_of(file, games)
        self.bundles.append(whole := data_of(file, games, self._rules) | bundle | file.sources)
        users_cache().memo(["plugin", digest_of(whole)], bytes, stamp="")
        names, digest = tuple(each.name for each in games), digest_of(bundle) if bundle else ""
        return dataclasses.replace(file, games=names, bundle=digest, with_data=digest_of(whole))

    def collect(self, hook: str, built_in: Iterable[ModuleType] = ()) -> dict[str, Any]:
        """What the plugins give for `hook`, by name. Higher layers bring their own built-ins."""
        for module in built_in:
            if not self._manager.is_registered(module):
                self._manager.register(module)
        found: dict[str, Any] = {}
        with _blaming(f"a plugin's {hook}"):
            for things in reversed(getattr(self._manager.hook, hook)()):
                for thing in things:
                    if isinstance(thing, type):
                        raise TypeError(f"give an instance, {thing.__name__}(), not the class")
                    if plain_name(thing.name) in map(plain_name, found):
                        raise ConfigError(f"two plugins give {hook} the name {thing.name}")
                    found[thing.name] = thing
        return found

    def games(self) -> dict[str, Game]:
        games = self.collect("cutcard_games")
        for name, game in games.items():
            if not isinstance(game, Game):
                raise ConfigError(f"the game {name} must be an instance of a subclass of Game")
        return games

    def game(self, name: str) -> Game:
        family, colon, member = name.partition(":")
        if colon and plain_name(family) == openspiel.FAMILY:
            return openspiel.find(member.strip())
        games = self.games()
        try:
            game: Game = pick(name, games, "game")
        except ConfigError as error:
            raise ConfigError(f"{error} (OpenSpiel's are called {openspiel.FAMILY}:NAME)") from None
        if not self._stored:
            _check(game)
        if game.handout and (has_local_handout(game) or installed_handout(game)):
            import_from(game_files.handout_of(game).path, type(game))
        return game

    def runtimes(self, game: Game | None = None) -> dict[str, Runtime]:
        """The ways in which the game's players are prepared."""
        if game and not kind_of(game).has_base_class:
            return {hosted.Hosted.name: hosted.Hosted()}
        return self.collect("cutcard_runtimes", [hosted])

    def match_finished(self, result: object) -> None:
        self._manager.hook.cutcard_match_finished(result=result)


def _check(game: Game) -> None:
    if flaw := flaw_in(game):
        raise ConfigError(f"the game {game.name} is not well formed: {flaw}")


def flaw_in(game: Game) -> str | None:
    if flaw := next(kind_of(game).flaws(), None) or _flaw_in_seats(game):
        return flaw
    files = [each for each in game.builtins.values() if not isinstance(each, type)]
    if not all(isinstance(each, str | os.PathLike) for each in files):
        return "each of the `builtins` must be a class, or the path of a file or folder"
    if game.filler not in (None, *game.builtins):
        return "`filler` must name one of the `builtins`"
    if not 1 <= game.min_seats <= game.max_seats:
        return "`min_seats` must be from 1 to `max_seats`"
    try:
        game_files.check_files(game)
    except ConfigError as error:
        return str(error)
    try:
        options = dataclasses.asdict(game.Rules())
        json.dumps(options)
    except TypeError:
        return "`Rules` must be a dataclass with a JSON value as the default of every field"
    return None if set(game.secret_rules) <= set(options) else "`secret_rules` must name options"


def pick(name: str, among: Mapping[str, Any], what: str) -> Any:
    for known, thing in among.items():
        if plain_name(known) == plain_name(name):
            return thing
    raise ConfigError(f"there is no {what} called {name}; {suggest(name, among)}")


def game_of(terms: Terms) -> Game:
    """The game of a stored match. Plugins that give no game are not run."""
    game = Registry(terms.game_plugins, stored=True).game(terms.game).with_rules(terms.setup.rules)
    if game.version != terms.version:
        needed = f"version {terms.version} of {terms.game}"
        raise ConfigError(f"this needs {needed}, but version {game.version} is installed")
    return game


def game_in_a_copy(terms: Terms, sandbox: Sandbox) -> Game:
    """For a worker, which moves into the copy. The game can read only what its terms hold."""
    copies = []
    for plugin in terms.game_plugins:
        os.chdir(folder := sandbox.new_folder(Path(plugin.path).parent).path)
        copies.append(dataclasses.replace(plugin, path=os.path.join(folder, f"{plugin.name}.py")))
    return game_of(dataclasses.replace(terms, plugins=tuple(copies)))


def stored_files(plugin: PluginFile) -> Files:
    """A stored plugin's own. Its digest shows that no file of the reader's is among them."""
    files = intact(Path(plugin.path).parent, plugin.snapshot) if plugin.snapshot else {}
    if files is None:
        raise ConfigError(worded("stored_plugin_damaged", name=plugin.name))
    return files | plugin.sources


def was_loaded_here(files: Files) -> bool:
    """Whether this user has ever trusted a plugin of just these files, by naming it in a league."""
    return users_cache().get(["plugin", digest_of(files)], stamp="") is not None


@contextlib.contextmanager
def _blaming(who: str) -> Iterator[None]:
    try:
        yield
    except ConfigError:
        raise
    except (Exception, SystemExit) as error:
        file, line, _, _ = traceback.extract_tb(error.__traceback__)[-1]
        ours = file.startswith((os.path.dirname(__file__), "<")) or "pluggy" in file
        where = "" if ours else f" at {file}, line {line}"
        raise ConfigError(f"{who} failed{where}: {type(error).__name__}: {error}") from error


def _flaw_in_seats(game: Game) -> str | None:
    roles, classes = game.roles, getattr(game, "player_class", None)
    if not isinstance(roles, list | tuple) or len(roles) not in (0, game.max_seats):
        return f"`roles` must have a name for each of its {game.max_seats} seats"
    if not all(isinstance(each, str) and each and not each.isdigit() for each in roles):
        return "each of the `roles` must be a name, and not a number"
    if isinstance(classes, Mapping) and (not roles or set(classes) != set(roles)):
        return "a `player_class` that is a mapping must have each of the `roles`, and no other key"
    bases: list[Any] = base_classes(game) if hasattr(game, "player_class") else [object]
    players = [*bases, *classes_of(game).values()]
    if not all(isinstance(each, type) and issubclass(each, Player) for each in players):
        return "`player_class` and the `builtins` must be subclasses of cutcard.sdk.Player"
    for one, other in itertools.permutations(bases, 2):
        if issubclass(one, other):
            return worded("roles_overlap", one=one.__name__, other=other.__name__)
        for name, player in classes_of(game).items():
            if not issubclass(player, one):
                return worded("builtin_lacks_role", name=name, base=one.__name__)
    return None
