"""The files that belong to a game: its handout and starters, its data, and its staff's players."""

import ast
import glob
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from posixpath import basename
from typing import Any

from cutcard.core import Game
from cutcard.core.game import base_classes, classes_of
from cutcard.core.paths import inner_path, is_pattern, is_within, matches, module_names
from cutcard.core.text import ConfigError, size, worded
from cutcard.match.hosted.game import listed
from cutcard.match.kinds import kind_of
from cutcard.match.spec import PluginFile
from cutcard.sandbox.imports import imported_by
from cutcard.sdk._host import HANDOUT_MODULES

from .entry import JAVA_STARTER, PYTHON_STARTER
from .importing import USUAL_HANDOUT, module_name, plugin_file
from .intake.files import MOST_FILES, MOST_FOLDERS_DEEP, Files, is_litter
from .intake.text import same_text
from .mentions import used_by
from .snapshots import digest_of

MOST_BYTES = 32 * 2**20  # every seat of every match gets a copy
MAIN = re.compile(rb"\bmain\s*\(")  # of a program in C, Java and their like
_EXTENDS = re.compile(rb"(?m)^class \w+\((?!object\b)\w")
_CALLED = re.compile(rb"""["']([\w.]+):[A-Za-z_]""")
_FOR_ANY_GAME = (Path(__file__).with_name("java") / JAVA_STARTER).read_bytes()
_TAKES_A_FOLDER = re.compile(r"Path|join|joinpath|with_name|listdir|scandir|walk")
_WRITES = re.compile(r"write_\w+|touch|unlink|mkdir|makedirs|to_csv|save\w*|\w*FileHandler")
# Not `*.txt` or `r*`, which could be anything of the teacher's.
_PATH = re.compile(r"[^*?\0\n]{1,200}|\w[\w .-]{0,100}(/[^\0\n]{1,100}|[\w*-]{1,100}\.\w+)")


@dataclass(frozen=True)
class Handout:
    name: str  # of its folder, from the plugin's
    path: Path
    files: Files
    entries: dict[str, str]  # what students replace, with the commands for any that is a program
    editable: set[str] | None  # the other files that they fill in; None if the game does not say
    plugin: bytes  # the game's source, which shows what its engine uses

    @cached_property
    def starter(self) -> Files:
        names = chain(*map(self._starters_of, self.entries or (PYTHON_STARTER, JAVA_STARTER)))
        return {name: self.files[name] for name in names}

    @cached_property
    def given(self) -> Files:
        """What every player gets. The starter is left out, so that it never plays by accident.

        Under a pattern it stays, since a student's own file takes nobody's place.
        """
        stays = {name for x in self.entries if is_pattern(x) for name in within(self.files, x)}
        return {n: x for n, x in self.files.items() if n in stays or n not in self.starter}

    @cached_property
    def called(self) -> Files:
        """The modules that the plugin names as it calls a player."""
        paths = {x.decode().replace(".", "/") + ".py" for x in _CALLED.findall(self.plugin)}
        return {name: data for name, data in self.files.items() if name in paths}

    def _starters_of(self, entry: str) -> list[str]:
        """A pattern may match the engine's files too, and no student's copy may replace those."""
        found = within(self.files, entry)
        if not is_pattern(basename(entry)) or not all(matches(name, entry) for name in found):
            return found
        if entry.endswith(".py"):
            engine = {*used_by({"plugin.py": self.plugin} | self.called, self.files)}
            engine.update(self.called if b".make(" in self.plugin else ())
            free = [name for name in found if name not in engine and "__" not in basename(name)]
            sure = [name for name in free if _EXTENDS.search(self.files[name])] or free
        else:
            sure = [name for name in found if len(found) == 1 and MAIN.search(self.files[name])]
        return [name for name in found if name in sure or name in (self.editable or ())]

    def without_copies(self, files: Files) -> Files:
        """Without the handout's own files, wherever the student put them."""
        originals = by_name(self.files)
        pairs = ((n, x) for n in files if files[n] for x in originals.get(basename(n), ()))
        copies = {name for name, original in pairs if same_text(files[name], self.files[original])}
        return {name: data for name, data in files.items() if name not in copies}

    def holds(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self.path.resolve())


def by_name(paths: Iterable[str]) -> dict[str, list[str]]:
    """Under their last parts."""
    found: dict[str, list[str]] = {}
    for path in sorted(paths):
        found.setdefault(basename(path), []).append(path)
    return found


def within(names: Iterable[str], pattern: str) -> list[str]:
    """Those that match, or lie in a folder that does."""
    return [name for name in names if matches(name, pattern) or matches(name, f"{pattern}/**")]


def read_handout(home: Path, name: object) -> Files:
    """`home` is the plugin's folder."""
    folder = inner_path(name)
    if folder is None:
        raise ConfigError(f"its handout must be a folder beside the plugin, not {name}")
    if not (home / folder).is_dir():
        raise ConfigError(f"its handout is missing: there is no folder {home / folder}")
    if not (files := read_folder(home / folder, "its handout")):
        raise ConfigError(f"its handout, {home / folder}, is empty")
    if any(is_within(file.removesuffix(".py"), "cutcard") for file in files):
        raise ConfigError("its handout has a module called cutcard, which would hide the real one")
    return files


def read_folder(folder: Path, title: str, only: Sequence[Path] | None = None) -> Files:
    """All of it, or `only` these files and folders within it."""
    files: Files = {}
    room, parts = MOST_BYTES, [folder] if only is None else only
    for path in (y for x in parts for y in (_files_in(x, x, title) if x.is_dir() else [x])):
        room -= path.stat().st_size
        if room < 0 or len(files) == MOST_FILES:
            limit = size(MOST_BYTES) if room < 0 else f"{MOST_FILES:,} files"
            raise ConfigError(f"{title}, {folder}, is past the limit of {limit}")
        files[path.relative_to(folder).as_posix()] = path.read_bytes()
    return files


def _files_in(folder: Path, top: Path, title: str) -> Iterator[Path]:
    if len(folder.relative_to(top).parts) > MOST_FOLDERS_DEEP:
        raise ConfigError(f"{title}'s folders go more than {MOST_FOLDERS_DEEP} deep: {folder}")
    for path in sorted(folder.iterdir()):
        if is_litter(path.name) or (path / "pyvenv.cfg").exists():
            continue
        if path.is_symlink() and not path.resolve().is_relative_to(top.resolve()):
            raise ConfigError(worded("link_leads_out", path=path, title=title))
        if path.is_symlink() and folder.resolve().is_relative_to(path.resolve()):
            raise ConfigError(f"{path} is a link to a folder that holds it; remove the link")
        if path.is_dir():
            yield from _files_in(path, top, title)
        elif path.is_file():
            yield path
        else:
            raise ConfigError(f"{path} is a broken link or a special file; remove it")


def handout_of(game: Game) -> Handout:
    """A hosted game needs none, since its engine and rules may all be in the plugin."""
    if game.handout is None and kind_of(game).has_base_class:
        base = base_classes(game)[0]
        advice = Path(__file__).with_name("no_handout.txt").read_text(encoding="utf-8").rstrip()
        raise ConfigError(advice.format(module=module_name(base), base=base.__name__))
    editable = None if game.editable is None else listed(game.editable)
    return _read(_owner(game, "handout"), game.handout, listed(game.entry or ()), editable)


@lru_cache(16)  # a plugin's classes are new each time that it is loaded, so an edit is seen
def _read(owner: type, name: object, entry: Any, editable: Iterable[str] | None) -> Handout:
    home, plugin, entries = _folder_of(owner), plugin_file(owner), {}
    for each in entry:
        if not (place := inner_path(file := getattr(each, "file", each))):
            raise ConfigError(f"its `entry`, {file}, lies outside the handout; give a path in it")
        entries[place] = " ".join([*each.build, *each.command]) if file is not each else ""
    try:
        files = {} if name is None else read_handout(home, name)
        source = b"\n".join(plugin.sources.values()) if plugin else file_of(owner).read_bytes()
    except OSError as error:
        raise ConfigError(f"cannot read {error.filename}: {error.strerror}") from None
    found = {each: within(files, inner_path(each) or "/") for each in editable or ()}
    if slips := [each for each in found if not found[each]]:
        raise ConfigError(f"its `editable` has {slips[0]}, which matches no file of its handout")
    to_fill_in = None if editable is None else {*chain(*found.values())}
    folder = inner_path(name or USUAL_HANDOUT) or ""
    path = home / (folder if name else "no handout")
    return Handout(folder, path, files, entries, to_fill_in, source)


def _owner(game: Game, attribute: str) -> type:
    """A game that extends another inherits its paths, which start from that one's folder."""
    owners = (each for each in type(game).__mro__ if attribute in vars(each))
    is_own = attribute in vars(game) or getattr(game, attribute) is None
    return type(game) if is_own else next(owners)


def _folder_of(cls: type) -> Path:
    plugin = plugin_file(cls)
    return (Path(plugin.path) if plugin else file_of(cls)).parent


def file_of(cls: type) -> Path:
    return Path(str(sys.modules[cls.__module__].__file__))


def is_ours(cls: type) -> bool:
    return cls.__module__.startswith("cutcard.")


def has_local_handout(game: Game) -> bool:
    """Whether it belongs to a local plugin, and so must travel with that."""
    return bool(plugin_file(_owner(game, "handout")))


def installed_handout(game: Game) -> str:
    """The digest of what players get from a handout that is in no plugin's bundle."""
    given = {} if has_local_handout(game) else handout_of(game).given
    return digest_of(given) if given else ""


def staff_files(game: Game) -> dict[str, Path]:
    """The built-in players that are files or folders."""
    paths = {name: str(x) for name, x in game.builtins.items() if not isinstance(x, type)}
    return {n: _folder_of(_owner(game, "builtins")) / paths[n].replace("\\", "/") for n in paths}


def parts_of(player: Path) -> list[Path]:
    """A staff player's folder, or its file with the modules beside that which it imports."""
    parts = [player]
    for part in parts:  # which grows as we go
        if part.suffix == ".py" and part.is_file():
            beside = [player.with_name(f"{name}.py") for name in imported_by(part.read_bytes())]
            parts += sorted(each for each in beside if each.is_file() and each not in parts)
    return parts


def is_public(cls: type, game: Game) -> bool:
    """Whether every player can import it."""
    module = module_name(cls)
    in_handout = module.partition(".")[0] in module_names(handout_of(game).files)
    return module == "cutcard.sdk" or (in_handout and not plugin_file(cls))


def check_files(game: Game) -> None:
    """Refuse a game that players could not import from, or whose secrets they could read."""
    handout, plugin = handout_of(game), plugin_file(type(game))
    if not kind_of(game).has_base_class and not plugin:
        raise ConfigError("a hosted game must be in a local plugin; list its file under `plugins`")
    needs_starter = game.handout and not (kind_of(game).programs or is_pattern(str(game.entry)))
    if game.entry and needs_starter and not handout.starter:
        raise ConfigError(f"its `entry`, {game.entry}, is not in {handout.path}; add a starter")
    for base in base_classes(game):
        if not is_public(base, game):
            rename = f". Rename that folder `{USUAL_HANDOUT}` too" * (handout.name != USUAL_HANDOUT)
            raise ConfigError(worded("hidden_base", base=base.__name__, path=handout.path) + rename)
    for name, player in classes_of(game).items():
        if not is_ours(player) and player.__module__ == type(game).__module__:
            raise ConfigError(worded("builtin_in_game", name=name))
    for name, path in staff_files(game).items():
        if handout.holds(path):
            raise ConfigError(worded("staff_in_handout", name=name, path=path))
    beside = module_names(dict(plugin.modules)) if plugin else set()
    if handout.name in beside:
        raise ConfigError(f"import the handout's modules without `{handout.name}.` in front")
    if twice := beside & module_names(handout.files):
        raise ConfigError(worded("module_twice", name=min(twice)))


def is_from(game: Game, plugin: PluginFile) -> bool:
    home = plugin_file(type(game))
    return home is not None and home.path == plugin.path


def bundle_of(plugin: PluginFile, games: Iterable[Game]) -> Files:
    """All that it takes to load a plugin elsewhere, if its games have handouts of their own."""
    handouts = [handout_of(x) for x in games if is_from(x, plugin) and has_local_handout(x)]
    files = {f"{x.name}/{name}": data for x in handouts for name, data in x.files.items()}
    return files | plugin.sources if handouts else {}


def with_handout(files: Files, game: Game) -> Files:
    """A player's files, among those that every player gets."""
    handout = handout_of(game)
    modules = " ".join(sorted(module_names(handout.files if handout.entries else handout.given)))
    # A build of `*.c` has room for only one `main`.
    spare = _with_main(handout.starter) if _with_main(files) else []
    given = {name: data for name, data in handout.given.items() if name not in spare}
    return given | files | ({HANDOUT_MODULES: modules.encode()} if modules else {})


def _with_main(files: Files) -> list[str]:
    return [x for x in files if x.endswith((".c", ".cc", ".cpp")) and MAIN.search(files[x])]


def starters(game: Game) -> Files:
    """Those that lie at the top of a kit. An `entry` stands for its language, in the handout."""
    if not kind_of(game).has_base_class:
        return {}
    handout = handout_of(game)
    plain = {PYTHON_STARTER: plain_player(game).encode(), JAVA_STARTER: _FOR_ANY_GAME}
    if not handout.entries:
        return plain | handout.starter
    given = {Path(name).suffix for name in handout.starter}
    return {name: data for name, data in plain.items() if Path(name).suffix not in given}


def plain_player(game: Game) -> str:
    """The source of a player that does just what the game's base classes do."""
    bases, imports, classes = base_classes(game), "", ""
    for base in bases:
        parent = base.__name__
        name = f"My{parent}" if len(bases) > 1 else "MyPlayer"
        imports += f"from {module_name(base)} import {parent}\n"
        classes += f"\n\nclass {name}({parent}):\n"
        classes += f'    """Override the methods of {parent} here."""\n'
    return imports + classes


def data_of(plugin: PluginFile, games: Sequence[Game], rules: object = ()) -> Files:
    """The files that a plugin or the rules name, but for handouts and players' code.

    Matches are played in a copy that has no others. So a file that is missed here stops the game,
    and can never change a result unnoticed.
    """
    home, handouts = Path(plugin.path).parent, [handout_of(game) for game in games]
    others = [x.path for x in handouts] + [x for game in games for x in staff_files(game).values()]
    others += [home / entry for each in handouts for entry in each.entries]
    found, elsewhere = set(), {}
    for pattern, may_be_folder in _patterns([*plugin.sources.values(), repr(rules).encode()]):
        for name in glob.glob(pattern, root_dir=home) if _PATH.fullmatch(pattern) else ():
            path = home / name
            if any(path.is_relative_to(x) or x.is_relative_to(path) for x in others):
                continue
            if inner_path(name) and (may_be_folder or path.is_file()):
                found.add(path)
            elif path.is_file() and path.stat().st_size:  # only a change to it can be noticed
                elsewhere[name] = path.read_bytes()
    files = read_folder(home, "the plugin's data", sorted(found))
    files = {name: data for name, data in files.items() if not name.endswith(".py")}
    return files | ({".files-elsewhere": digest_of(elsewhere).encode()} if elsewhere else {})


def _patterns(sources: list[bytes]) -> Iterator[tuple[str, bool]]:
    """Each text that may be a path to read, and whether it is used as a folder would be."""
    nodes = [node for source in sources for node in ast.walk(ast.parse(source))]
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    written = [part for call in calls for target in _written_by(call) for part in ast.walk(target)]
    names = {part.id for part in written if isinstance(part, ast.Name)}
    left_out, as_folders = set(written), set[ast.AST]()
    for node in nodes:  # a parent comes before its children
        match node:
            case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)) if name in names:
                left_out.update(ast.walk(node))
            case ast.BinOp(left, ast.Div(), right):
                as_folders |= {left, right}
            case ast.Call(_, arguments) if _TAKES_A_FOLDER.fullmatch(_called(node)):
                as_folders.update(arguments)
            case ast.JoinedStr(parts) if node not in left_out:
                left_out.update(parts)
                texts = (str(x.value) if isinstance(x, ast.Constant) else "*" for x in parts)
                yield "".join(texts).removeprefix("*/"), False
            case ast.Constant(str(text)) if node not in left_out:
                yield text, node in as_folders or "/" in text


def _written_by(node: ast.Call) -> list[ast.expr]:
    """The parts of a call that say which file it writes, such as a log. That is not data."""
    name, given = _called(node), [*node.args, *(each.value for each in node.keywords)]
    has_mode = any(re.fullmatch(r"'[wax][bt+]*'", ast.unparse(x)) for x in given if name == "open")
    if not has_mode and not _WRITES.fullmatch(name):
        return []
    return [node.func] if name.startswith("write_") else [node.func, *given[:1]]


def _called(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))
