"""Tell a mistake in the teacher's glue from a student's, by trying the starter in their place.

The starter is the teacher's own code, so it may run in the engine's process.
"""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cutcard.sdk._clock import Clock
from cutcard.sdk._errors import describe
from cutcard.sdk._objects import Objects

# These say that the student has work to do, however the starter fares.
_UNFINISHED = re.compile(r"NotImplementedError|SystemExit|abstract")


class Starter:
    def __init__(self, handout: Path, entry: str) -> None:
        self._folder, self._entry = handout, entry

    def fails_alike(self, orders: Sequence[dict[str, Any]], fault: Mapping[str, str]) -> str | None:
        """The starter's error, if the last order fails in the same way without entering it."""
        if "type" not in fault or self._is_in(fault.get("quote", "")) or not self._has_code():
            return None
        os.chdir(self._folder)
        objects = Objects(self._entry, Clock({"move": 1, "match": 1}))
        objects.clock.begin()
        for order in orders[:-1]:
            with contextlib.suppress(BaseException):
                objects.handle({"view": order | {"drop": []}})
        try:
            objects.handle({"view": orders[-1] | {"drop": []}})
        except BaseException as error:
            own = describe(error, str(self._folder))
            words = f"{own['type']}: {own['message']}"
            is_alike = (
                own["type"] == fault["type"]
                and own["traceback"].strip() == fault.get("quote", "").strip()
            )
            if is_alike and not _UNFINISHED.search(words):
                return f"{own['traceback']}{words}"
        return None

    def never_heard_of(self, name: str) -> bool:
        """Whether the glue wants an attribute of which the whole handout says nothing."""
        return self._has_code() and not self.mentions(name)

    def mentions(self, name: str) -> bool:
        word = re.compile(rb"\b%b\b" % re.escape(name.encode()))
        return any(word.search(path.read_bytes()) for path in self._folder.rglob("*.py"))

    def _is_in(self, traceback: str) -> bool:
        return f'File "{self._entry}' in traceback.replace(os.sep, "/")

    def _has_code(self) -> bool:
        """A starter that is only a comment fails at everything, which shows nothing."""
        entry = self._folder / self._entry
        files = entry.rglob("*.py") if entry.is_dir() else filter(Path.is_file, [entry])
        return bool(self._entry) and any(b"def " in path.read_bytes() for path in files)
