"""Find the data files of a local plugin: those that its source, or the league's rules, name.

Matches are played in a copy that has no others. So a file that is missed here stops the game,
and can never change a result unnoticed.
"""

import ast
import glob
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from cutcard.core import Game
from cutcard.core.paths import inner_path
from cutcard.match.spec import PluginFile

from .game_files import handout_of, staff_files
from .handout import read_files
from .intake.files import Files
from .snapshots import digest_of

_TAKES_A_FOLDER = re.compile(r"Path|join|joinpath|with_name|listdir|scandir|walk")
_WRITES = re.compile(r"write_\w+|touch|unlink|mkdir|makedirs|to_csv|save\w*|\w*FileHandler")
# Not `*.txt` or `r*`, which could be anything of the teacher's.
_PATH = re.compile(r"[^*?\0\n]{1,200}|\w[\w .-]{0,100}(/[^\0\n]{1,100}|[\w*-]{1,100}\.\w+)")


def data_of(plugin: PluginFile, games: Sequence[Game], rules: object = ()) -> Files:
    """Without handouts and players' code, which have their own places in the terms."""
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
