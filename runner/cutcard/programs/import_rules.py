"""Put a course's rules on imports into a student's program."""

import json
from dataclasses import dataclass, replace
from importlib.machinery import PathFinder
from pathlib import Path

from cutcard.core import Game
from cutcard.core.notes import Note
from cutcard.match.spec import Program
from cutcard.sandbox.imports import modules_of
from cutcard.sdk import _imports
from cutcard.sdk._host import BASE_FOLDER

from .game_files import handout_of
from .intake.files import Files
from .snapshots import Snapshots, read_tree

_RUNNER = f"{BASE_FOLDER}/imports.py"


@dataclass(frozen=True)
class ImportRules:
    allow: tuple[str, ...] | None = None  # None allows every installed package
    deny: tuple[str, ...] = ()

    def bind(self, program: Program, source: str, game: Game, snapshots: Snapshots) -> Program:
        """`source` is the snapshot of the student's own files."""
        arguments = program.arguments if program.python else _through_runner(program.arguments)
        if self == ImportRules() or not arguments:
            return program
        files, given = read_tree(snapshots.folder / program.digest), handout_of(game).given
        teachers = [x for x in files if x.startswith(BASE_FOLDER) or files[x] == given.get(x)]
        rules = {"allow": self.allow, "deny": self.deny, "teachers": sorted([*teachers, _RUNNER])}
        files[_imports.IMPORT_RULES] = json.dumps(rules).encode()
        runner = {} if program.python else {_RUNNER: Path(_imports.__file__).read_bytes()}
        return replace(
            program,
            digest=snapshots.add(files | runner),
            arguments=arguments,
            imports=json.dumps([self.allow, self.deny]),
            hints=(*program.hints, *self._hints(snapshots.folder / source, files)),
        )

    def _hints(self, source: Path, files: Files) -> list[Note]:
        """An import in a rare branch may never run in `check`."""
        at_hand = {Path(part).stem for name in files for part in name.split("/")}
        broken = []
        for name in sorted(modules_of(source).imported):
            top = name.partition(".")[0]
            # A module that is nowhere is a stray file's slip, and no matter for the rules.
            is_package = top not in at_hand and PathFinder.find_spec(top) is not None
            broken.append(_imports.broken_rule(name, self.allow if is_package else None, self.deny))
        wording = "its code has an import that fails if it runs: {rule}"
        return [Note.of("forbidden_import", wording, rule=each) for each in broken if each]


def _through_runner(command: tuple[str, ...]) -> tuple[str, ...]:
    """It is empty for a command that does not run a Python file or module."""
    if not command or command[0] not in ("python", "python3") or "-c" in command:
        return ()
    for place, word in enumerate(command):
        if word == "-m" or word.endswith(".py"):
            return (*command[:place], _RUNNER, *command[place:])
    return ()
