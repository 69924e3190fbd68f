"""Python players, and hints on what is legal in them but probably not meant."""

import contextlib
import difflib
import importlib.util
import json
import posixpath
import re
import sys
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace

from cutcard.core import Game
from cutcard.core.faults import Reason
from cutcard.core.game import base_class, base_classes
from cutcard.core.paths import is_within
from cutcard.core.text import Note
from cutcard.match.spec import Program
from cutcard.sandbox.imports import imported_by
from cutcard.sdk._loader import ABOUT_THE_WORK, Candidate, LoadError, choose
from cutcard.sdk._notebook import CELL_MARK, cell_name
from cutcard.sdk._player import declared_methods

from .builder import Builder, Runtime, note_choice
from .entry import Entry
from .game_files import file_of, handout_of, is_public, parts_of, with_handout
from .importing import module_name, plugin_file
from .intake.files import Files, Submission, Unreadable

# Patterns, not `ast`: a student's file can be made to exhaust the parser, and this runs in the
# trusted process. They only pick the files to import; the sandbox makes the real choice.
_CLASS = re.compile(r"^[ \t]{0,40}class[ \t]+(\w+)[ \t]*\(([^)]{0,300})\)", re.MULTILINE)
_ALIAS = re.compile(r"\b(\w++) as (\w++)|^(\w++) ?= ?(?:\w++\.)*+(\w++)$", re.MULTILINE)
_METHOD = re.compile(r"^[ \t]{1,40}def ([a-z]\w*)", re.MULTILINE)
_DEFINITION = re.compile(r"(?m)^([ \t]{0,40})(?:async )?def ([A-Za-z_]\w{0,60})\((self\b)?")
_HOOKS = ("__init__", "initialize", "position")
_MOST_HINTS = 10
_MOST_IMPORTED = 20  # files
_BUILT_IN = "builtin_player.py"

Classes = list[tuple[str, str]]  # each one's file and name
Part = tuple[str, list[str]]  # for one role: the class that is wanted, and the files to look in


class Python(Runtime):
    name = "python"
    suffixes = (".py",)

    def players_in(self, files: Files, game: Game) -> dict[str, str]:
        found = (_subclasses(files, [base.__name__], game) for base in base_classes(game))
        return {name: file for classes in found for file, name in classes}

    def prepare(self, entry: Entry, submission: Submission, builder: Builder) -> Program:
        files, home, game = submission.files, submission.file, builder.game
        found = {x: _subclasses(files, [x.__name__], game, home) for x in base_classes(game)}
        wanted = _wanted(entry.player, found)
        # Each role imports only its own files, so that an error in one costs no other role.
        parts = {base: _part(submission, base, found[base], wanted[base], game) for base in found}
        # The id is passed only if it can matter, so that equal submissions are equal programs.
        ids = " ".join(entry.ids) if any(len(each) > 1 for each in found.values()) else ""
        program = _program(files, builder, ids, parts)
        for base, classes in found.items():
            if not wanted[base] and len(classes) > 1:
                _note_class(classes, entry, submission)
        chosen = sorted({file for _, imports in parts.values() for file in imports})
        hints = python_hints(files, chosen, game) if any(found.values()) else ()
        return replace(program, choice=ids, places=_places(files, chosen, game), hints=hints)


def _wanted(player: str, found: dict[type, Classes]) -> dict[type, str]:
    """An entry's `player` may name a class for each role. A wrong name goes to all, to fail."""
    known = {base: {x for each in classes for x in each} for base, classes in found.items()}
    anywhere = set().union(*known.values())
    names = [player] if player in anywhere else re.findall(r"[^\s,]+", player)
    if len(found) == 1 or not anywhere.issuperset(names):
        return dict.fromkeys(found, player)
    return {base: next((x for x in names if x in known[base]), "") for base in found}


def _part(submission: Submission, base: type, classes: Classes, wanted: str, game: Game) -> Part:
    files, named = submission.files, [file for file, name in classes if wanted in (name, file)]
    chosen = _worth_importing(named or [file for file, _ in classes], files, submission.file)
    if 0 < len(chosen) <= _MOST_IMPORTED:
        return wanted, chosen
    if not classes and _subclasses(files, [other.__name__ for other in base_classes(game)], game):
        return wanted, []  # the other roles can still play
    how_many = "many files define a" if classes else "no file defines a"
    raise Unreadable(f"{how_many} subclass of {base.__name__}; define one", Reason.NO_PLAYER)


def _worth_importing(chosen: list[str], files: Files, home: str) -> list[str]:
    # With no player in sight, importing the entry or the top files will show the real error.
    chosen = chosen or [name for name in files if name.endswith(".py") and is_within(name, home)]
    chosen = chosen or [name for name in files if name.endswith(".py") and "/" not in name]
    # Of two copies of one file, the one nearer the top is kept.
    by_depth = sorted(chosen, key=lambda name: (name.count("/"), name), reverse=True)
    return sorted({files[name]: name for name in by_depth}.values())


def _note_class(classes: Classes, entry: Entry, submission: Submission) -> None:
    """The sandbox makes the choice, by the same rule."""
    parents: dict[tuple[str, str], tuple[str, ...]] = {}
    for file in {file for file, _ in classes}:
        for name, bases in _CLASS.findall(submission.files[file].decode(errors="replace")):
            parents[file, name] = (*parents.get((file, name), ()), *re.findall(r"\w+", bases))
    found = [Candidate(name, file, parents[file, name]) for file, name in classes]
    with contextlib.suppress(LoadError):
        note_choice(choose(found, "", entry.ids), found, entry, submission)


def _places(files: Files, chosen: list[str], game: Game) -> dict[str, str]:
    """Where each of the base class's methods is overridden, if that is in just one place."""
    texts = {file: files[file].decode(errors="replace") for file in chosen}
    found = [(x[1], file, x.start()) for file in chosen for x in _METHOD.finditer(texts[file])]
    counts, places = Counter(name for name, _, _ in found), {}
    for name, file, at in found:
        if counts[name] == 1 and any(hasattr(base, name) for base in base_classes(game)):
            text, start = texts[file], 0
            if text.startswith(CELL_MARK):  # a notebook's lines are counted in each cell
                mark = text.rfind(CELL_MARK, 0, at)
                start = text.index("\n", mark) + 1
                file = cell_name(file, text[mark + len(CELL_MARK) : start - 1])
            places[name] = f"{file}, line {text.count(chr(10), start, at) + 1}"
    return places


def _subclasses(files: Files, bases: list[str], game: Game, home: str = "") -> Classes:
    """Those that seem to descend from the `bases`. Any in the player's `home` win."""
    heirs: dict[str, Classes] = {}  # a second name for a class has no file
    everything = handout_of(game).given | files  # it may extend a class from there
    for file in sorted(name for name in everything if name.endswith(".py")):
        text = everything[file].decode(errors="replace")
        for name, parents in _CLASS.findall(text):
            for parent in re.findall(r"\w+", parents):
                heirs.setdefault(parent, []).append((file, name))
        for imported, imported_as, assigned_to, assigned in _ALIAS.findall(text):
            heirs.setdefault(imported or assigned, []).append(("", imported_as or assigned_to))

    line = [("", base) for base in bases]
    for _, parent in line:  # which grows as we go
        line += heirs.pop(parent, [])
    found = [(file, name) for file, name in line if file in files]
    at_home = [each for each in found if home and is_within(each[0], home)]
    return sorted(set(at_home or found))


def hosted_program(entry: Entry, submission: Submission, builder: Builder) -> Program:
    """A player that an engine calls, with what `cutcard.sdk._loader.Work` must know of it."""
    files, handout, player = submission.files, handout_of(builder.game), submission.file
    given = b"\n".join(data for name, data in handout.given.items() if name.endswith(".py"))
    bases = re.findall(r"(?m)^class (\w+)", given.decode(errors="replace"))
    classes = _subclasses(files, bases, builder.game, player)
    starters = {*handout.starter, *handout.entries} - {player} if player in files else ()
    about = {
        "starters": sorted(x[:-3].replace("/", ".") for x in starters if x.endswith(".py")),
        "files": _worth_importing([file for file, _ in classes], files, player)[:_MOST_IMPORTED],
        "wanted": entry.player,
        # They are given only if they can matter, so that equal submissions are equal programs.
        "ids": entry.ids if len(classes) > 1 else [],
    }
    files = with_handout(files, builder.game) | {ABOUT_THE_WORK: json.dumps(about).encode()}
    return Program(builder.snapshots.add(files), ("", "", "", player), python=True, hosted=True)


def builtin_program(player: type, builder: Builder) -> Program:
    """A built-in player that is a class plays from the whole of its file."""
    module, name, files = module_name(player), player.__name__, {}
    if plugin := plugin_file(player):  # whose modules may lie in packages, and import each other
        files = {path: source.encode() for path, source in plugin.modules}
    elif not is_public(player, builder.game):
        module = file_of(player).stem
        files = {part.name: part.read_bytes() for part in parts_of(file_of(player))}
    files[_BUILT_IN] = f"from {module} import {name}\nclass {name}({name}): pass\n".encode()
    part = (name, [_BUILT_IN])
    return _program(files, builder, "", dict.fromkeys(base_classes(builder.game), part))


def _program(files: Files, builder: Builder, ids: str, parts: dict[type, Part]) -> Program:
    """Its arguments are those that `cutcard.sdk._loader.load_player` reads."""
    game = builder.game
    named = {base: (f"{module_name(base)}:{base.__name__}", *part) for base, part in parts.items()}
    if len(named) == 1:
        [(reference, wanted, _)] = named.values()
    else:
        by_seat = [named[base_class(game, seat)] for seat in range(1, game.max_seats + 1)]
        reference, wanted = json.dumps(by_seat), ""
    imports = sorted({file for _, own in parts.values() for file in own})
    digest = builder.snapshots.add(with_handout(files, game))
    return Program(digest, (reference, wanted, ids, *imports), python=True)


def python_hints(files: Files, players: Collection[str], game: Game) -> tuple[Note, ...]:
    texts = {n: files[n].decode(errors="replace") for n in files if n.endswith(".py")}
    code = re.sub(r"#.*", "", "\n".join(texts.values()))
    bases = base_classes(game)
    real = list({name: None for base in bases for name in declared_methods(base)})
    definitions = [found for name in players for found in _DEFINITION.findall(texts[name])]
    hints = list(slips([name for indent, name, _ in definitions if indent], [*real, *_HOOKS], code))
    for indent, name, takes_self in definitions:
        if not indent and takes_self and name in real and not _is_used(name, code):
            hints.append(Note.of("not_indented", name=name))
    given = re.findall(r"(?m)^[ \t]{1,40}def (\w+)|\b(\w+) ?=", code)
    dynamic = re.search(r"setattr|__getattr", code)
    if not dynamic and {name for pair in given for name in pair}.isdisjoint(real):
        hints.append(overrides_nothing(" or ".join(base.__name__ for base in bases)))
    return (*hints, *_hidden_modules(texts, players))[:_MOST_HINTS]


def overrides_nothing(base: str) -> Note:
    return Note.of("overrides_nothing", base=base)


def slips(defined: Collection[str], real: Collection[str], code: str) -> Iterator[Note]:
    """A helper is called from somewhere, and a method with a slip in its name is not."""
    lacking = {each.lower().replace("_", ""): each for each in real if each not in defined}
    for name in list(dict.fromkeys(defined))[:500]:
        meant = difflib.get_close_matches(name.lower().replace("_", ""), lacking, n=1, cutoff=0.8)
        if meant and name not in real and not _is_used(name, code):
            yield Note.of("misspelt", name=name, meant=lacking[meant[0]])


def _is_used(name: str, code: str) -> bool:
    return len(re.findall(rf"\b{re.escape(name)}\b", code)) > 1


def _hidden_modules(texts: dict[str, str], players: Collection[str]) -> Iterator[Note]:
    folders = {"", *map(posixpath.dirname, players)}
    imported = {name for text in texts.values() for name in imported_by(text.encode())}
    for file in sorted(texts):
        folder, name = posixpath.split(file.removesuffix(".py"))
        if folder in folders and name in imported and _is_a_real_module(name):
            yield Note.of("hides_module", file=file, name=name)


def _is_a_real_module(name: str) -> bool:
    """Looking a module up does not import it. What lies only in our own folder is none."""
    if name in sys.stdlib_module_names:
        return True
    spec = importlib.util.find_spec(name) if name.isidentifier() and name != "__main__" else None
    return bool(spec and spec.origin and re.search(r"(site|dist)-packages", spec.origin))
