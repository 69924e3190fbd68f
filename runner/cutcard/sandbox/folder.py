"""A seat's folder: a private copy of the submission, and the only place where it may write.

The player controls what is in it, so nothing here follows a link, recurses, or trusts a
folder's permissions.
"""

import contextlib
import errno
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

SECOND_NAMES = ".cutcard/names.json"  # further paths for files, each with the path that it means
_ENTRY_COST = 4096  # each file or folder counts as a block at least, or empty ones would be free
REACHES_UP = ".reaches-up"  # the file that marks a player whose paths may begin with `..`
_WAY_DOWN = (os.sep + REACHES_UP) * 3


class Folder(NamedTuple):
    path: str
    given: int  # the bytes that it began with


def new(work: Path, source: Path) -> str:
    """An empty folder for a copy of `source`. If that asks for it, `../name` leads to `name`.

    The links give nothing away, since all that they lead to is in the folder itself.
    """
    top = tempfile.mkdtemp(dir=work, prefix="seat-")
    if not os.path.exists(source / REACHES_UP):
        return top
    folder = Path(top + _WAY_DOWN)
    folder.mkdir(0o700, parents=True)
    for parent in folder.parents[: _WAY_DOWN.count(REACHES_UP)]:
        parent.chmod(0o711)  # for a player that has a user id of its own
        for name in {*os.listdir(source)} - {REACHES_UP}:
            with contextlib.suppress(*[OSError] * (os.name == "nt")):  # where few may make links
                (parent / name).symlink_to(folder / name)
    return str(folder)


def fill(folder: str, source: str) -> int:
    """Copy the trusted tree `source` into `folder`, and give its size as `size` would."""
    total = _copy(folder, source)
    if not os.path.exists(listed := os.path.join(source, SECOND_NAMES)):
        return total
    with open(listed, "rb") as file:
        for name, first in json.load(file).items():
            if {"", ".."}.isdisjoint(f"{name}/{first}".split("/")):  # so both stay in the folder
                with contextlib.suppress(OSError):  # this system may take the two for one name
                    os.makedirs(os.path.dirname(os.path.join(folder, name)), 0o700, exist_ok=True)
                    os.link(os.path.join(folder, first), os.path.join(folder, name))
    return size(folder, sys.maxsize)


def _copy(folder: str, source: str) -> int:
    total = 0
    for entry in os.scandir(source):
        target = os.path.join(folder, entry.name)
        if entry.is_dir():
            os.mkdir(target, 0o700)
            total += _ENTRY_COST + _copy(target, entry.path)
            continue
        # Everything is executable: archives lose the bit, and chmod does nothing in the sandbox.
        opener = partial(os.open, mode=0o700)
        with open(entry.path, "rb") as original, open(target, "wb", opener=opener) as copy:
            total += max(copy.write(original.read()), _ENTRY_COST)
    return total


def walk(folder: str) -> Iterator[tuple[str, os.stat_result]]:
    """All that is in `folder`, though a player may be changing it meanwhile."""
    waiting = [folder]
    for each in waiting:  # which grows as we go
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            for entry in _entries(each):
                with contextlib.suppress(FileNotFoundError):
                    yield entry.path, entry.stat(follow_symlinks=False)
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)


def size(folder: str, enough: int) -> int:
    """The bytes in `folder`. Counting stops once it is past `enough`."""
    total = 0
    try:
        for _, facts in walk(folder):
            if (total := total + max(facts.st_size, _ENTRY_COST)) > enough:
                break
    except OSError as error:
        if error.errno not in (errno.ENAMETOOLONG, errno.EACCES):
            raise
        return enough + 1  # what cannot be measured could hide anything
    return total


def remove(folder: str) -> None:
    """Delete `folder`, whose player has ended. Deep trees are moved up as they are taken apart."""
    folder = folder.removesuffix(_WAY_DOWN)
    with contextlib.suppress(OSError):  # a leftover in the temporary folder must not stop a league
        while entries := _entries(folder):
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    os.unlink(entry.path)
                    continue
                for inner in _entries(entry.path):
                    if inner.is_dir(follow_symlinks=False):
                        os.chmod(inner.path, 0o700)
                        os.rename(inner.path, os.path.join(folder, os.urandom(8).hex()))
                    else:
                        os.unlink(inner.path)
                os.rmdir(entry.path)
        os.rmdir(folder)


def clear(folder: str, name: str) -> None:
    """Make room for a file, whatever the player has put at its path or on the way there."""
    *parents, last = name.split("/")
    for part in parents:
        folder = os.path.join(folder, part)
        if os.path.islink(folder) or os.path.isfile(folder):
            os.unlink(folder)
        os.makedirs(folder, 0o700, exist_ok=True)
    path = os.path.join(folder, last)
    if os.path.isdir(path) and not os.path.islink(path):
        remove(path)
    elif os.path.lexists(path):
        os.unlink(path)


def put(folder: str, name: str, data: bytes) -> None:
    clear(folder, name)
    with open(os.path.join(folder, name), "xb") as file:
        file.write(data)


def get(folder: str, name: str, most: int) -> bytes | None:
    """None unless it is a plain file."""
    path = os.path.join(folder, name)
    if os.path.islink(path) or not os.path.isfile(path):
        return None
    os.chmod(path, 0o600)
    with open(path, "rb") as file:
        return file.read(most)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK) and os.path.isdir(folder):
        os.chmod(folder, 0o700)  # made with a mode that would hide what is in it
    with os.scandir(folder) as entries:
        return list(entries)
