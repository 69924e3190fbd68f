"""Python players."""

from __future__ import annotations

import contextlib
import re
from dataclasses import replace

from cutcard.compat.cut_players import PLAYER_FILE, base_class_files, player_files
from cutcard.core import Game, hookimpl
from cutcard.core.faults import Reason
from cutcard.core.game import classes_of
from cutcard.intake.entry import Entry
from cutcard.intake.files import Files, Submission, Unreadable
from cutcard.match.spec import Program
from cutcard.sdk._host import BASE_FOLDER
from cutcard.sdk._loader import CELL_MARK, NOTEBOOK_SUFFIX, Candidate, LoadError, choose

from .assignment import handout_of, with_handout
from .hints import python_hints
from .runtime import Runtime
from .workshop import Workshop

# Patterns, not `ast`: a student's file can be made to exhaust the parser, and this runs in the
# trusted process. They only pick the files to import; the sandbox makes the real choice.
_CLASS = re.compile(r"^[ \t]{0,40}class[ \t]+(\w+)[ \t]*\(([^)]{0,300})\)", re.MULTILINE)
_ALIAS = re.compile(r"\b(\w++) as (\w++)|^(\w++) ?= ?(?:\w++\.)*+(\w++)$", re.MULTILINE)
_METHOD = re.compile(r"^[ \t]{1,40}def ([a-z]\w*)", re.MULTILINE)
_MOST_FILES_IMPORTED = 20


class Python(Runtime):
    name = "python"
    suffixes = (".py",)

    def players_in(self, files: Files, game: Game) -> dict[str, str]:
        return {name: file for file, name in _subclasses(files, game)}

    def prepare(self, entry: Entry, submission: Submission, workshop: Workshop) -> Program:
        files, game = submission.files, workshop.game
        classes = _subclasses(files, game)
        chosen = [file for file, name in classes if entry.player in (name, file)]
        chosen = chosen or [file for file, _ in classes]
        # With no player in sight, importing the entry or the top files will show the real error.
        handout = handout_of(game)
        chosen = chosen or [
            n for n in files if handout and handout.is_entry(n) and n.endswith(".py")
        ]
        chosen = chosen or [name for name in files if name.endswith(".py") and "/" not in name]
        # Of two copies of one file, the one nearer the top is kept.
        by_depth = sorted(chosen, key=lambda name: (name.count("/"), name), reverse=True)
        chosen = sorted({files[name]: name for name in by_depth}.values())
        if not 0 < len(chosen) <= _MOST_FILES_IMPORTED:
            how_many = "many files define a" if classes else "no file defines a"
            raise Unreadable(
                f"{how_many} subclass of {game.player_class.__name__}; define one", Reason.NO_PLAYER
            )
        # The id is passed only if it can matter, so that equal submissions are equal programs.
        ids = " ".join(entry.ids) if len(classes) > 1 else ""
        program = _program(files, workshop, entry.player, ids, chosen)
        if not entry.player and len(classes) > 1:
            _note_choice(classes, entry, submission)
        hints = python_hints(files, chosen, game) if classes else ()
        return replace(program, places=_places(files, chosen, game), hints=hints)


def _note_choice(classes: list[tuple[str, str]], entry: Entry, submission: Submission) -> None:
    """The sandbox makes the choice, by the same rule."""
    with contextlib.suppress(LoadError):
        chosen = choose([Candidate(name, file, ()) for file, name in classes], "", entry.ids)
        submission.note(f"chose {chosen.name} in {chosen.file}, which is named after the student")


def _places(files: Files, chosen: list[str], game: Game) -> dict[str, str]:
    """Where each of the base class's methods is overridden, if that is in just one place."""
    found: dict[str, list[str]] = {}
    for file in chosen:
        text = files[file].decode(errors="replace")
        for method in _METHOD.finditer(text):
            if hasattr(game.player_class, method[1]) and len(found.get(method[1], ())) < 2:
                found.setdefault(method[1], []).append(_place(file, text, method.start()))
    return {name: places[0] for name, places in found.items() if len(places) == 1}


def _place(file: str, text: str, at: int) -> str:
    start = 0
    if file.endswith(NOTEBOOK_SUFFIX):
        mark = text.rfind(CELL_MARK, 0, at)
        start = text.index("\n", mark) + 1
        file = f"{file[:-3]}, cell {text[mark + len(CELL_MARK) : start - 1]}"
    return f"{file}, line {text.count(chr(10), start, at) + 1}"


def _subclasses(files: Files, game: Game) -> list[tuple[str, str]]:
    """Each file and name of a class that seems to descend from the game's base class."""
    heirs: dict[str, list[tuple[str | None, str]]] = {}
    handout = handout_of(game)
    everything = (handout.given if handout else {}) | files  # it may extend a class from there
    for file in sorted(name for name in everything if name.endswith(".py")):
        text = everything[file].decode(errors="replace")
        for name, bases in _CLASS.findall(text):
            for base in re.findall(r"\w+", bases):
                heirs.setdefault(base, []).append((file, name))
        for imported, imported_as, assigned_to, assigned in _ALIAS.findall(text):
            heirs.setdefault(imported or assigned, []).append((None, imported_as or assigned_to))

    found = []
    waiting = [game.player_class.__name__]
    while waiting:
        for heir_file, name in heirs.pop(waiting.pop(), []):
            waiting.append(name)
            if heir_file and heir_file in files:
                found.append((heir_file, name))
    in_entry = [each for each in found if handout and handout.is_entry(each[0])]
    return sorted(set(in_entry or found))


def builtin_program(name: str, workshop: Workshop) -> Program:
    player = classes_of(workshop.game)[name]
    files = player_files(player, workshop.game)
    return _program(files, workshop, player.__name__, "", [PLAYER_FILE])


def starter(game: Game) -> str:
    """The source of a player that does just what the game's base class does."""
    base = game.player_class.__name__
    return (
        f"from {base_class_files(game)[0]} import {base}\n\n\n"
        f'class MyPlayer({base}):\n    """Override the methods of {base} here."""\n'
    )


def _program(
    files: Files, workshop: Workshop, wanted: str, ids: str, imports: list[str]
) -> Program:
    module, base_files = base_class_files(workshop.game)
    files = with_handout(files, workshop.game)
    files = files | {f"{BASE_FOLDER}/{name}": data for name, data in base_files.items()}
    base = f"{module}:{workshop.game.player_class.__name__}"
    return Program(workshop.snapshots.add(files), (base, wanted, ids, *imports), python=True)


@hookimpl
def cutcard_runtimes() -> list[Runtime]:
    return [Python()]
