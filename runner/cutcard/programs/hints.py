"""What is legal in a player but probably not meant. Patterns find it, so that no code is run."""

import difflib
import importlib.util
import posixpath
import re
import sys
from collections.abc import Collection, Iterator

from cutcard.core import Game
from cutcard.core.game import base_classes
from cutcard.core.notes import Note
from cutcard.sandbox.imports import imported_by
from cutcard.sdk._binding import declared_methods

from .intake.files import Files

_DEFINITION = re.compile(r"(?m)^([ \t]{0,40})(?:async )?def ([A-Za-z_]\w{0,60})\((self\b)?")
_COMMENT = re.compile(r"#.*")
_HOOKS = ("__init__", "initialize", "position")
_MOST_HINTS = 10


def python_hints(files: Files, players: Collection[str], game: Game) -> tuple[Note, ...]:
    texts = {n: files[n].decode(errors="replace") for n in files if n.endswith(".py")}
    code = _COMMENT.sub("", "\n".join(texts.values()))
    bases = base_classes(game)
    real = list({name: None for base in bases for name in declared_methods(base)})
    definitions = [found for name in players for found in _DEFINITION.findall(texts[name])]
    methods = [name for indent, name, _ in definitions if indent]
    hints = list(slips(methods, [*real, *_HOOKS], code))
    outside = "{name} is not indented, so it is outside the class and is never called"
    for indent, name, takes_self in definitions:
        if not indent and takes_self and name in real and not _is_used(name, code):
            hints.append(Note.of("not_indented", outside, name=name))
    given = re.findall(r"(?m)^[ \t]{1,40}def (\w+)|\b(\w+) ?=", code)
    dynamic = re.search(r"setattr|__getattr", code)
    if not dynamic and {name for pair in given for name in pair}.isdisjoint(real):
        hints.append(overrides_nothing(" or ".join(base.__name__ for base in bases)))
    return (*hints, *_hidden_modules(texts, players))[:_MOST_HINTS]


def overrides_nothing(base: str) -> Note:
    wording = "it overrides none of the methods of {base}, so it makes no decisions of its own"
    return Note.of("overrides_nothing", wording, base=base)


def slips(defined: Collection[str], real: Collection[str], code: str) -> Iterator[Note]:
    """A helper is called from somewhere, and a method with a slip in its name is not."""
    lacking = {_plain(each): each for each in real if each not in defined}
    for name in list(dict.fromkeys(defined))[:500]:
        meant = difflib.get_close_matches(_plain(name), lacking, n=1, cutoff=0.8)
        if meant and name not in real and not _is_used(name, code):
            wording = "{name} is never called; did you mean {meant}?"
            yield Note.of("misspelt", wording, name=name, meant=lacking[meant[0]])


def _plain(name: str) -> str:
    return name.lower().replace("_", "")


def _is_used(name: str, code: str) -> bool:
    return len(re.findall(rf"\b{re.escape(name)}\b", code)) > 1


def _hidden_modules(texts: dict[str, str], players: Collection[str]) -> Iterator[Note]:
    folders = {"", *map(posixpath.dirname, players)}
    imported = {name for text in texts.values() for name in imported_by(text.encode())}
    for file in sorted(texts):
        folder, name = posixpath.split(file.removesuffix(".py"))
        if folder in folders and name in imported and _is_a_real_module(name):
            wording = (
                "{file} has the name of a module that is installed, so `import {name}` may give "
                "one here and the other on your machine; rename the file"
            )
            yield Note.of("hides_module", wording, file=file, name=name)


def _is_a_real_module(name: str) -> bool:
    """Looking a module up does not import it. What lies only in our own folder is none."""
    if name in sys.stdlib_module_names:
        return True
    spec = importlib.util.find_spec(name) if name.isidentifier() and name != "__main__" else None
    return bool(spec and spec.origin and re.search(r"(site|dist)-packages", spec.origin))
