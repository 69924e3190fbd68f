"""A local game's source, without the staff's strategies."""

from __future__ import annotations

import ast
from collections.abc import Collection

from cutcard.core import Game
from cutcard.intake.files import Files
from cutcard.match.spec import PluginFile
from cutcard.runtimes.excerpt import statements_of, texts_needed
from cutcard.runtimes.local_plugins import modules_needed, top_name
from cutcard.runtimes.reading import FROM_THE_KIT

PLAIN = "plain"  # the base class, as a built-in player


def public_game(game: Game, plugin: PluginFile, public: Collection[str]) -> tuple[Files, list[str]]:
    """Its files, and the built-in players whose source is in them, wanted or not."""
    source = _with_builtins(game, plugin.source, public)
    sources = {f"{plugin.name}.py": _only(source, {"cutcard_games", game.player_class.__name__})}
    wanted: dict[str, set[str] | None] = dict.fromkeys(game.shared_modules)  # None for all of it
    beside, before = dict(plugin.modules), None
    while before != sources:
        before = dict(sources)
        for text in before.values():
            _note_imports(text, wanted)
        for name, names in list(wanted.items()):
            if names is not None and f"{name}.py" in beside:
                sources[f"{name}.py"] = _only(beside[f"{name}.py"], names)
            else:
                sources |= {
                    p: text
                    for p, text in modules_needed(plugin, [name]).items()
                    if top_name(p) == name
                }

    defined = {
        getattr(node, "name", None)
        for text in sources.values()
        for node in ast.walk(ast.parse(text))
    }
    given = [
        name
        for name, cls in game.builtins.items()
        if cls.__name__ in defined and cls is not game.player_class
    ]
    banner = FROM_THE_KIT + b" Matches use the teacher's copy, so changing this changes nothing.\n"
    return {path: banner + text.encode() for path, text in sources.items()}, given


def _only(source: str, names: Collection[str]) -> str:
    texts = texts_needed(source, statements_of(source), names)
    return "".join(f"\n\n{text}\n" if "\n" in text else f"{text}\n" for text in texts)


def _note_imports(source: str, wanted: dict[str, set[str] | None]) -> None:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            wanted |= dict.fromkeys(alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            name, names = node.module.partition(".")[0], {alias.name for alias in node.names}
            so_far = wanted.get(name, set())
            wanted[name] = None if so_far is None or "*" in names else so_far | names


def _with_builtins(game: Game, source: str, public: Collection[str]) -> str:
    """The source, with the game's `builtins` cut down to the public ones."""
    classes = [
        n
        for n in ast.parse(source).body
        if isinstance(n, ast.ClassDef) and n.name == type(game).__name__
    ]
    if not classes:
        return source
    lines, body = source.split("\n"), classes[0].body
    listed = [node for node in body if "builtins" in _assigned(node)]
    written = {name: game.builtins[name].__name__ for name in public}
    for node in listed:  # where it spells a class in some other way, such as staff.Greedy
        if isinstance(value := getattr(node, "value", None), ast.Dict):
            pairs = zip(value.keys, value.values, strict=True)
            written |= {
                str(k.value): ast.unparse(v)
                for k, v in pairs
                if isinstance(k, ast.Constant) and k.value in public
            }
    written.setdefault(PLAIN, game.player_class.__name__)
    entries = ", ".join(f'"{name}": {cls}' for name, cls in written.items())
    lines.insert(
        classes[0].end_lineno or 0, f"\n{' ' * body[0].col_offset}builtins = {{{entries}}}"
    )
    for node in reversed(listed):
        del lines[node.lineno - 1 : node.end_lineno]
    return "\n".join(lines)


def _assigned(node: ast.stmt) -> list[str]:
    targets = node.targets if isinstance(node, ast.Assign) else [getattr(node, "target", None)]
    return [each.id for each in targets if isinstance(each, ast.Name)]
