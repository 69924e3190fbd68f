"""The course's own code, as an engine's process sees it."""

import contextlib
import glob
import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from cutcard.core.paths import module_names
from cutcard.sandbox.readable import PACKAGE
from cutcard.sdk._clock import Clock
from cutcard.sdk._copies import Constants
from cutcard.sdk._errors import describe
from cutcard.sdk._host import forget_modules
from cutcard.sdk._objects import Objects

# These say that the student has work to do, however the starter fares.
_UNFINISHED = re.compile(r"NotImplementedError|SystemExit|abstract")


class Handout:
    """Making one puts its modules first on the path. `entry` is the starter's place in it."""

    def __init__(self, path: str, entry: str) -> None:
        self._home = os.getcwd() + os.sep  # which has the teacher's private files too
        self.folder, self._entry = Path(path).absolute(), entry
        self.returns: list[type] = []  # the classes that come back by value
        self.lends: tuple[type, ...] = ()  # the classes of argument that a player may change
        self.constants = Constants()
        self._modules_seen = 0
        self._own = self.folder / (entry or "no entry")  # of which each player has its own
        self.folder.mkdir(parents=True, exist_ok=True)
        if len(starters := glob.glob(entry, root_dir=self.folder)) == 1:  # it may be a pattern
            self._entry = starters[0]
        sys.path.insert(0, str(self.folder))
        sources = self.folder.rglob("*.py")
        forget_modules(module_names(x.relative_to(self.folder).as_posix() for x in sources))

    def add_returns(self, classes: Iterable[type]) -> None:
        """With the course's own subclasses, or each kind of move would come back as their base."""
        self.returns += classes
        for each in self.returns:  # which grows as it goes
            subclasses: list[type] = each.__subclasses__()
            self.returns += [x for x in subclasses if self.has_class(x) and x not in self.returns]

    def find_constants(self) -> None:
        """In the modules that the engine has imported so far."""
        if len(sys.modules) != self._modules_seen:
            self._modules_seen, modules = len(sys.modules), list(sys.modules.items())
            files = {name: Path(_file_of(x)) for name, x in modules if self.has_module(x)}
            names = [name for name, file in files.items() if not file.is_relative_to(self._own)]
            if names != self.constants.modules:
                self.constants.modules = names
                self.constants.find()

    def has_class(self, cls: type) -> bool:
        return self.has_module(sys.modules.get(cls.__module__))

    def has_module(self, module: object) -> bool:
        return _file_of(module).startswith(f"{self.folder}{os.sep}")

    def is_private(self, module: object) -> bool:
        """Whether players cannot import it."""
        file = _file_of(module)
        is_public = self.has_module(module) or file.startswith(os.path.join(PACKAGE, "sdk"))
        return file.startswith((self._home, PACKAGE)) and not is_public

    def without_home(self, text: str) -> str:
        return text.replace(self._home, "")

    def starter_fails_alike(self, orders: Sequence[Any], fault: Mapping[str, str]) -> str | None:
        """The starter's error, if the last order fails in the same way without entering it.

        The mistake is then in the teacher's glue. The starter is theirs too, so it may run here.
        """
        quote = fault.get("quote", "")
        entered_starter = f'File "{self._entry}' in quote.replace(os.sep, "/")
        is_a_calls_error = "type" in fault and "reads" not in orders[-1]
        if not is_a_calls_error or entered_starter or not self.starters_functions:
            return None
        os.chdir(self.folder)
        objects = Objects(self._entry, Clock({"move": 1, "match": 1}))
        objects.clock.begin()
        for order in orders[:-1]:
            with contextlib.suppress(BaseException):
                objects.handle({"view": order})
        try:
            objects.handle({"view": orders[-1]})
        except BaseException as error:
            own = describe(error, str(self.folder))
            words = f"{own['type']}: {own['message']}"
            is_alike = own["type"] == fault["type"] and own["traceback"].strip() == quote.strip()
            # Our own KeyError says only that the starter never made the call's objects.
            if is_alike and not _UNFINISHED.search(words) and not isinstance(error, KeyError):
                return f"{own['traceback']}{words}"
        return None

    def never_heard_of(self, name: str) -> bool:
        """Whether the glue wants an attribute of which the whole handout says nothing."""
        return bool(self.starters_functions) and not self.mentions(name)

    def mentions(self, name: str) -> bool:
        word = re.compile(rb"\b%b\b" % re.escape(name.encode()))
        return any(word.search(path.read_bytes()) for path in self.folder.rglob("*.py"))

    @cached_property
    def starters_functions(self) -> set[str]:
        """Their names. A starter that has none fails at everything, which shows nothing."""
        entry = self.folder / (self._entry or "no entry")
        files = entry.rglob("*.py") if entry.is_dir() else filter(Path.is_file, [entry])
        return {
            x
            for path in files
            for x in re.findall(r"def (\w+)", path.read_text("utf-8", "replace"))
        }


def _file_of(module: object) -> str:
    """Without `getattr`, which makes a lazy module load."""
    file = getattr(module, "__dict__", {}).get("__file__")
    return file if isinstance(file, str) else ""
