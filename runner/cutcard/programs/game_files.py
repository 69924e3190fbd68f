"""The files that belong to a game: its handout and starters, its data, and its staff's players."""

import ast
import glob
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

from cutcard.core import Game
from cutcard.core.errors import ConfigError
from cutcard.core.game import base_classes, classes_of
from cutcard.core.paths import inner_path, is_pattern, module_names
from cutcard.match.hosted.game import listed
from cutcard.match.kinds import kind_of
from cutcard.match.spec import PluginFile
from cutcard.sandbox.imports import imported_by
from cutcard.sdk._host import HANDOUT_MODULES

from .handout import JAVA_STARTER, MAIN, PYTHON_STARTER, Handout, read_files, read_handout, within
from .importing import USUAL_HANDOUT, module_name, plugin_file
from .intake.files import Files
from .snapshots import digest_of

_FOR_ANY_GAME = (Path(__file__).with_name("java") / JAVA_STARTER).read_bytes()
_TAKES_A_FOLDER = re.compile(r"Path|join|joinpath|with_name|listdir|scandir|walk")
_WRITES = re.compile(r"write_\w+|touch|unlink|mkdir|makedirs|to_csv|save\w*|\w*FileHandler")
# Not `*.txt` or `r*`, which could be anything of the teacher's.
_PATH = re.compile(r"[^*?\0\n]{1,200}|\w[\w .-]{0,100}(/[^\0\n]{1,100}|[\w*-]{1,100}\.\w+)")


def handout_of(game: Game) -> Handout:
    """A hosted game needs none, since its engine and rules may all be in the plugin."""
    if game.handout is None and kind_of(game).has_base_class:
        base = base_classes(game)[0]
        advice = Path(__file__).with_name("no_handout.txt").read_text(encoding="utf-8").rstrip()
        raise ConfigError(advice.format(module=module_name(base), base=base.__name__))
    owner = type(game) if game.handout is None else _owner(game, "handout")
    editable = None if game.editable is None else listed(game.editable)
    return _read(owner, game.handout, listed(game.entry or ()), editable)


@lru_cache(16)  # a plugin's classes are new each time that it is loaded, so an edit is seen
def _read(
    owner: type, name: object, entry: Iterable[Any], editable: Iterable[str] | None
) -> Handout:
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
    return Handout(
        folder, home / (folder if name else "no handout"), files, entries, to_fill_in, source
    )


def _owner(game: Game, attribute: str) -> type:
    """A game that extends another inherits its paths, which start from that one's folder."""
    owners = (each for each in type(game).__mro__ if attribute in vars(each))
    return type(game) if attribute in vars(game) else next(owners)


def _folder_of(cls: type) -> Path:
    plugin = plugin_file(cls)
    return (Path(plugin.path) if plugin else file_of(cls)).parent


def file_of(cls: type) -> Path:
    return Path(str(sys.modules[cls.__module__].__file__))


def is_ours(cls: type) -> bool:
    return cls.__module__.startswith("cutcard.")


def has_local_handout(game: Game) -> bool:
    """Whether it belongs to a local plugin, and so must travel with that."""
    return bool(plugin_file(type(game) if game.handout is None else _owner(game, "handout")))


def installed_handout(game: Game) -> str:
    """The digest of what players get from a handout that is in no plugin's bundle."""
    given = {} if has_local_handout(game) else handout_of(game).given
    return digest_of(given) if given else ""


def staff_files(game: Game) -> dict[str, Path]:
    """The built-in players that are files or folders."""
    return {
        name: _folder_of(_owner(game, "builtins")) / str(each).replace("\\", "/")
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
            raise ConfigError(
                f"players extend {base.__name__}, so move it into a module in {handout.path}, "
                "and import it by that module's own name"
                + f". Rename that folder `{USUAL_HANDOUT}` too"
                * (handout.name != USUAL_HANDOUT)
            )
    for name, player in classes_of(game).items():
        if not is_ours(player) and player.__module__ == type(game).__module__:
            raise ConfigError(
                f"builtin:{name} is in the game's own file. Move it into a file outside the "
                f'handout, and give its path, as in `builtins = {{"{name}": "staff/{name}.py"}}`'
            )
    for name, path in staff_files(game).items():
        if handout.holds(path):
            problem = f"the staff player {name} lies in the handout, all of which is public"
            raise ConfigError(f"{problem}. Move {path} out of it")
    beside = module_names(dict(plugin.modules)) if plugin else set()
    if handout.name in beside:
        raise ConfigError(f"import the handout's modules without `{handout.name}.` in front")
    if twice := beside & module_names(handout.files):
        problem = f"the module {min(twice)} is both in the handout and beside the plugin"
        raise ConfigError(f"{problem}; keep one")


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
    files = read_files(home, sorted(found), "the plugin's data")
    files = {name: data for name, data in files.items() if not name.endswith(".py")}
    return files | ({".files-elsewhere": digest_of(elsewhere).encode()} if elsewhere else {})


def _patterns(sources: list[bytes]) -> Iterator[tuple[str, bool]]:
    """Each text that may be a path to read, and whether it is used as a folder would be."""
    trees = (ast.parse(each) for each in sources)
    nodes = [node for tree in trees for node in ast.walk(tree)]
    written = [part for node in nodes for target in _written_by(node) for part in ast.walk(target)]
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


def _written_by(node: ast.AST) -> list[ast.expr]:
    """The parts of a call that say which file it writes, such as a log. That is not data."""
    if not isinstance(node, ast.Call):
        return []
    name, given = _called(node), [*node.args, *(each.value for each in node.keywords)]
    has_mode = any(re.fullmatch(r"'[wax][bt+]*'", ast.unparse(x)) for x in given if name == "open")
    if not has_mode and not _WRITES.fullmatch(name):
        return []
    return [node.func] if name.startswith("write_") else [node.func, *given[:1]]


def _called(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))
