"""A Jupyter notebook's code cells, as a Python file."""

from __future__ import annotations

import json
import re

from cutcard.core.encodings import decode
from cutcard.core.text import shorten
from cutcard.sdk._loader import CELL_MARK, NOTEBOOK_SUFFIX

from .files import Submission

_PYTHON_CELLS = ("time", "timeit", "capture", "prun", "writefile", "file", "python", "python3")
_IPYTHONS_OWN = re.compile(r"\s*(?:[\w, ]+=\s*)?(?:%[A-Za-z]|![^=])|\s*\?|[\w. ]+\?\??\s*$")
_TOKEN = re.compile(r"""\\.|#.*|\"\"\"|\'\'\'|["'()\[\]{}]""")


def convert_notebooks(submission: Submission) -> None:
    """Outputs are left behind, so that running a notebook again does not change the player."""
    for name in [each for each in submission.files if each.lower().endswith(".ipynb")]:
        try:
            cells = json.loads(decode(submission.files[name])[0].removeprefix("\ufeff"))["cells"]
            sources = [(cell["cell_type"], "".join(cell.get("source", ""))) for cell in cells]
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            submission.note(f"could not read {name} as a notebook")
            continue
        submission.note(f"read the code cells of {name} as Python")
        lines = []
        for number, (kind, source) in enumerate(sources, 1):
            if kind == "code":
                kept, dropped = _python_of(source.replace("\r\n", "\n").split("\n"))
                lines += [f"{CELL_MARK}{number}", *kept]
                for line in dropped:
                    submission.note(f"dropped `{shorten(line.strip(), 60)}` from cell {number}")
        del submission.files[name]
        file = name[: -len(".ipynb")] + NOTEBOOK_SUFFIX
        submission.files[file] = "\n".join([*lines, ""]).encode(errors="replace")


def _python_of(lines: list[str]) -> tuple[list[str], list[str]]:
    """A cell with each line in its place, and the lines that were dropped from it."""
    start = next((n for n, line in enumerate(lines) if line.strip()), 0)
    kept, dropped = [""] * start, []
    if magic := re.match(r"%%(\w+)", lines[start].strip()):
        if magic[1] not in _PYTHON_CELLS:
            return [], [lines[start]]
        kept.append("")
        dropped.append(lines[start])

    statement, continued = _Statement(), False
    for line in lines[len(kept) :]:
        if continued or (statement.is_closed and _IPYTHONS_OWN.match(line[:200])):
            # A statement must stay, since this may be the only one in its block.
            kept.append("" if continued else f"{line[: len(line) - len(line.lstrip())]}pass")
            dropped.append(line)
            continued = line.endswith("\\")
        else:
            kept.append(line.replace(CELL_MARK, "# cell "))
            statement.follow(line)
    return kept, dropped


class _Statement:
    """Whether a line would begin one. Inside brackets or a string, `%x` is Python's own."""

    def __init__(self) -> None:
        self._depth = 0
        self._quote = ""
        self._continued = False

    @property
    def is_closed(self) -> bool:
        return self._depth <= 0 and not self._quote and not self._continued

    def follow(self, line: str) -> None:
        at = 0
        while found := _TOKEN.search(line, at):
            token, at = found[0], found.end()
            if self._quote and token[0] == "#":
                at = found.start() + 1
            elif self._quote:
                self._quote = "" if token.startswith(self._quote) else self._quote
            elif token[0] in "\"'":
                self._quote = token
            else:
                self._depth += (token in "([{") - (token in ")]}")
        self._continued = line.endswith("\\")
        if len(self._quote) == 1 and not self._continued:
            self._quote = ""
