"""Write files together or not at all, so that a command that fails leaves earlier output whole.

New files go into a draft, which is a hidden folder within the one that they are for. Only once
they are all written are they moved into place, and a folder that is new moves in one step.
"""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from cutcard.core.errors import RunnerError

_DRAFT = ".unfinished-"


class Draft:
    def __init__(self, folder: Path, hidden: Path, private: bool) -> None:
        self.folder, self._hidden = folder, hidden
        self._mode = 0o600 if private else 0o666
        self._stale: dict[Path, None] = {}
        (hidden / "new").mkdir()

    def write(self, name: str, data: bytes, sync: bool = False) -> None:
        """With `sync`, the data outlasts a power cut."""
        path = self._hidden / "new" / name
        with _naming(self.folder / name):
            path.parent.mkdir(parents=True, exist_ok=True)
            with open(path, "wb", opener=lambda p, flags: os.open(p, flags, self._mode)) as file:
                file.write(data)
                if sync:
                    file.flush()
                    os.fsync(file.fileno())

    def remove(self, *patterns: str) -> None:
        """Remove whatever matches, and the drafts that killed commands left.

        All of it comes back if a move fails. A file that is written over without being removed
        cannot come back, since it is replaced in one step so that no reader ever misses it.
        """
        for pattern in (*patterns, f"{_DRAFT}*"):
            self._stale |= {x: None for x in self.folder.glob(pattern) if x != self._hidden}

    def _commit(self) -> None:
        with contextlib.ExitStack() as undo:
            for number, path in enumerate(self._stale):
                with _naming(path):
                    undo.callback(os.replace, path.replace(self._hidden / str(number)), path)
            _move(self._hidden / "new", self.folder, undo)
            undo.pop_all()


def _move(source: Path, target: Path, undo: contextlib.ExitStack) -> None:
    if source.is_dir() and target.is_dir():
        for name in os.listdir(source):
            _move(source / name, target / name, undo)
        return
    with _naming(target):
        is_new = not target.exists()
        source.replace(target)
    if is_new:
        undo.callback(os.replace, target, source)


@contextlib.contextmanager
def staged(folder: Path, private: bool = False) -> Iterator[Draft]:
    """The draft takes effect only if the block ends well. No other user can read a private one."""
    with contextlib.ExitStack() as tidy:
        with _naming(folder):
            for each in reversed([x for x in (folder, *folder.parents) if not x.exists()]):
                each.mkdir(0o700 if private else 0o777, exist_ok=True)
                tidy.callback(_remove_if_empty, each)
            hidden = Path(tempfile.mkdtemp(dir=folder, prefix=_DRAFT))
            tidy.callback(shutil.rmtree, hidden, ignore_errors=True)
            draft = Draft(folder, folder / hidden.name, private)
        yield draft
        draft._commit()


def write_all(folder: Path, files: Mapping[str, bytes], private: bool = False) -> None:
    with staged(folder, private) as draft:
        for name, data in files.items():
            draft.write(name, data)


def write_whole(path: Path, data: bytes, private: bool = False) -> None:
    write_all(path.parent, {path.name: data}, private)


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunnerError(f"could not write {path}: {error.strerror}") from error
