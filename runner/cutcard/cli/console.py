"""Progress and warnings, which go to stderr."""

import functools
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from cutcard.core.text import Context, Notes, one_line


class Console(ExitStack):
    """Closing it takes the progress bar away."""

    def __init__(self) -> None:
        super().__init__()
        self._bar: Any = None
        self._doing = ""
        self.notes = Notes(lambda x: self.note("warning: " * (x.code != "further_deals") + x.text))
        # The Python API gives sentences, and the standings repeat those that the run gave.
        self.warn = functools.cache(lambda text: self.note(f"warning: {text}"))

    def context(self, jobs: int | None = 1, cluster: str | None = None) -> Context:
        """Without `jobs`, there is one for each core."""
        from cutcard.league.workers.pool import usable_cores

        return Context(usable_cores() if jobs is None else jobs, cluster, self.progress, self.notes)

    def progress(self, doing: str, done: int, total: int) -> None:
        if not sys.stderr.isatty():
            return
        if doing != self._doing:
            from tqdm import tqdm

            self.close()
            self._doing = doing
            self._bar = tqdm(desc=doing, total=total, initial=done, unit="", leave=False)
            self.enter_context(self._bar)
        self._bar.total = total  # which may be an estimate
        self._bar.update(done - self._bar.n)

    def note(self, text: str) -> None:
        if self._bar is not None:
            self._bar.clear()
        print(one_line(text, 2000), file=sys.stderr)


def show(lines: Iterable[str]) -> None:
    for line in lines:
        print(line)


def short_path(path: Path) -> Path:
    """A path as someone in the current folder would type it."""
    path = path.absolute()
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
