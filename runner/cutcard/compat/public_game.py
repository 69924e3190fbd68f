"""For the kit of a game without a handout: its source, without the staff's strategies."""

from __future__ import annotations

import ast
from collections.abc import Collection

from cutcard.core import Game
from cutcard.core.errors import ConfigError
from cutcard.core.game import base_classes, classes_of
from cutcard.match.spec import PluginFile
from cutcard.programs.intake.files import Files
from cutcard.programs.local_plugins import top_name

from .cutter import USE_A_HANDOUT, texts_needed
from .shared_modules import FROM_THE_KIT, modules_needed

PLAIN = "plain"  # the base class, as a built-in player


def public_game(
    game: Game, plugin: PluginFile, public: Collection[str], others: Collection[Game]
) -> tuple[Files, list[str]]:
    """Its files, and the built-in players whose source is in them, wanted or not.

    `others` are the plugin's other games.
    """
    source, module = _with_builtins(game, plugin.source, public), type(game).__module__
    if others:
        source = _as_only_game(game, source)
    kept = {"cutcard_games", *(each.__name__ for each in base_classes(game))}
    sources = {f"{plugin.name}.py": _only(source, kept, module)}
    wanted: dict[str, set[str] | None] = dict.fromkeys(game.shared_modules)  # None for all of it
    beside, before = dict(plugin.modules), None
    while before != sources:
        before = dict(sources)
        for text in before.values():
            _note_imports(text, wanted)
        for name, names in list(wanted.items()):
            if names is not None and f"{name}.py" in beside:
                sources[f"{name}.py"] = _only(beside[f"{name}.py"], names, module)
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
        for name, cls in classes_of(game).items()
        if cls.__name__ in defined and cls not in base_classes(game)
    ]
    for other in others:
        if type(other).__name__ in defined and not isinstance(game, type(other)):
            raise ConfigError(f"the kit would give away the game {other.name}. {USE_A_HANDOUT}")
    banner = FROM_THE_KIT + b" Matches use the teacher's copy, so changing this changes nothing.\n"
    return {path: banner + text.encode() for path, text in sources.items()}, given


def _as_only_game(game: Game, source: str) -> str:
    """The source, with `cutcard_games` giving this game alone."""
    for hook in ast.parse(source).body:
        if isinstance(hook, ast.FunctionDef) and hook.name == "cutcard_games":
            calls = [ast.unparse(each) for each in ast.walk(hook) if isinstance(each, ast.Call)]
            made = [each for each in calls if each.startswith(f"{type(game).__name__}(")]
            if made == [f"{type(game).__name__}()"]:
                lines = source.split("\n")
                lines[hook.lineno - 1 : hook.end_lineno] = [
                    f"def cutcard_games():\n    return [{made[0]}]"
                ]
                return "\n".join(lines)
    raise ConfigError(
        f"cutcard cannot take {game.name} apart from its plugin's other games. "
        f"Put it in a plugin of its own. {USE_A_HANDOUT}"
    )


def _only(source: str, names: Collection[str], module: str) -> str:
    texts = texts_needed(source, names, module)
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
    given = {name: game.builtins[name] for name in public}
    written = {n: x.__name__ if isinstance(x, type) else repr(str(x)) for n, x in given.items()}
    for node in listed:  # where it spells a class in some other way, such as staff.Greedy
        if isinstance(value := getattr(node, "value", None), ast.Dict):
            pairs = zip(value.keys, value.values, strict=True)
            written |= {
                str(k.value): ast.unparse(v)
                for k, v in pairs
                if isinstance(k, ast.Constant) and k.value in public
            }
    if len(bases := base_classes(game)) == 1:
        written.setdefault(PLAIN, bases[0].__name__)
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
