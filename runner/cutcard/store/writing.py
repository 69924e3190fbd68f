"""Write files together or not at all, so that a command that fails leaves earlier output whole."""

from __future__ import annotations

import contextlib
import hashlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from cutcard.core.errors import RunnerError

_ASIDE = ".unfinished-"


class Changes:
    """Each file is written in full beside its place, and only `replacing` moves it there."""

    def __init__(self) -> None:
        self._paths: dict[Path, bool] = {}  # and whether each has a new file
        self._folders: list[Path] = []  # that we made

    def write(self, path: Path, data: bytes, private: bool = False) -> None:
        mode = 0o600 if private else 0o666
        with _naming(path):
            for folder in reversed([each for each in path.parents if not each.exists()]):
                folder.mkdir(0o700 if private else 0o777, exist_ok=True)
                self._folders.append(folder)
            self._paths[path] = True
            with open(_aside(path, "new"), "wb", opener=lambda p, f: os.open(p, f, mode)) as file:
                file.write(data)

    def remove(self, folder: Path, pattern: str) -> None:
        """Remove the matching files, and any that a killed command left. Call it before writing."""
        leftovers = Path(pattern).with_name(f"{_ASIDE}*").as_posix()
        for path in [*folder.glob(pattern), *folder.glob(leftovers)]:
            self._paths[path] = False

    def _commit(self) -> None:
        with contextlib.ExitStack() as undo:
            for path, is_written in self._paths.items():
                with _naming(path):
                    if not path.is_file():
                        undo.callback(_unlink, path)
                    elif len(self._paths) > 1 or not is_written:  # or one step replaces it
                        undo.callback(os.replace, path.replace(_aside(path, "old")), path)
                    if is_written:
                        _aside(path, "new").replace(path)
            undo.pop_all()
        self._tidy("old")

    def _tidy(self, kind: str) -> None:
        for path in self._paths:
            _unlink(_aside(path, kind))

    def _close(self) -> None:
        self._tidy("new")
        for folder in reversed(self._folders):
            with contextlib.suppress(OSError):  # unless it is empty
                folder.rmdir()


@contextlib.contextmanager
def replacing() -> Iterator[Changes]:
    """The changes take effect only if the block ends well."""
    changes = Changes()
    try:
        yield changes
        changes._commit()
    finally:
        changes._close()


def write_whole(path: Path, data: bytes, private: bool = False) -> None:
    with replacing() as changes:
        changes.write(path, data, private)


def write_all(folder: Path, files: Mapping[str, bytes]) -> None:
    with replacing() as changes:
        for name, data in files.items():
            changes.write(folder / name, data)


def _unlink(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()


def _aside(path: Path, kind: str) -> Path:
    """A temporary name beside the file. It is a hash, since the name may be too long to extend."""
    digest = hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]
    return path.with_name(f"{_ASIDE}{os.getpid()}-{digest}.{kind}")


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunnerError(f"could not write {path}: {error.strerror}") from error
