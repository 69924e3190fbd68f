"""Write files together or not at all, so that a command that fails leaves earlier output whole.

New files go into a draft, which is a hidden folder within the one that they are for. Only once
they are all written are they moved into place, and a folder that is new moves in one step.
"""

import contextlib
import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from cutcard.core.text import ConfigError, RunnerError

_DRAFT = ".unfinished-"
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


class Draft:
    def __init__(self, folder: Path, hidden: Path, private: bool) -> None:
        self.folder, self._hidden = folder, hidden
        self._mode = 0o600 if private else 0o666
        self._patterns: list[str] = []  # of what is to be removed
        self._at_once = False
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
        self._patterns += [*patterns, f"{_DRAFT}*"]

    def show_at_once(self, *subfolders: str) -> None:
        """Have even a kill leave all the old files or all the new, if there are no other folders.

        Anybody else's may be of any size, and may be in use.
        """
        found = {each.name for each in self.folder.iterdir() if each.is_dir()}
        self._at_once = all(name in subfolders or name.startswith(_DRAFT) for name in found)

    def _commit(self) -> None:
        with contextlib.ExitStack() as stack:
            folder = _step_aside(self.folder.resolve(), stack) if self._at_once else self.folder
            hidden, undo = folder / self._hidden.name, stack.enter_context(contextlib.ExitStack())
            stale = {x: None for each in self._patterns for x in folder.glob(each) if x != hidden}
            for number, path in enumerate(stale):
                with _naming(path):
                    undo.callback(os.replace, path.replace(hidden / str(number)), path)
            _move(hidden / "new", folder, undo)
            undo.pop_all()


def _step_aside(folder: Path, until: contextlib.ExitStack) -> Path:
    """Put a copy in the folder's place for a while, where the system can. Gives where it is now.

    The folder itself comes back, since a shell or a web server may have it open.
    """
    aside = folder.parent / f".{folder.name}.unfinished"
    shutil.rmtree(aside, ignore_errors=True)
    until.callback(shutil.rmtree, aside, ignore_errors=True)
    with contextlib.suppress(OSError):
        drafts = shutil.ignore_patterns(f"{_DRAFT}*")
        shutil.copytree(folder, aside, symlinks=True, ignore=drafts, copy_function=os.link)
        if _exchange(folder, aside):
            until.callback(_exchange, folder, aside)
            return aside
    return folder


def _exchange(first: Path, second: Path) -> bool:
    """Swap two folders in one step, as only Linux can."""
    import ctypes

    rename = sys.platform == "linux" and getattr(ctypes.CDLL(None), "renameat2", None)
    names = (_AT_FDCWD, bytes(first), _AT_FDCWD, bytes(second))
    return bool(rename and rename(*names, _RENAME_EXCHANGE) == 0)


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


def write_all(folder: Path, files: Mapping[str, bytes]) -> None:
    """It removes what killed commands left, so it is not for a folder that many write to."""
    with staged(folder) as draft:
        draft.remove()
        for name, data in files.items():
            draft.write(name, data)


def write_whole(path: Path, data: bytes, private: bool = False) -> None:
    with staged(path.parent, private) as draft:
        draft.write(path.name, data)


def kept_secret(path: Path) -> bytes:
    """It is drawn when it is first asked for."""
    if not path.exists():
        write_whole(path, secrets.token_hex(32).encode(), private=True)
    if len(secret := path.read_bytes().strip()) < 32:
        raise ConfigError(f"{path} is damaged; delete it to have a new one drawn")
    return secret


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunnerError(f"could not write {path}: {error.strerror}") from error
