"""Landlock: which files a process may open."""

import contextlib
import os
import stat
import struct
from collections.abc import Iterable, Iterator

from . import libc

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # the same on every architecture
_O_PATH = 0o10000000  # a Python that was built against old headers has no os.O_PATH

_EXECUTE = 1 << 0
_WRITE_FILE = 1 << 1
_READ_FILE = 1 << 2
LIST = 1 << 3
_REMOVE = 1 << 4 | 1 << 5
_MAKE_DIR = 1 << 7
_MAKE_FILE = 1 << 8
_REFER = 1 << 13
_TRUNCATE = 1 << 14

READ = _EXECUTE | _READ_FILE | LIST
WRITE = READ | _WRITE_FILE | _REMOVE | _MAKE_DIR | _MAKE_FILE | _REFER | _TRUNCATE
_FOR_FILES = _EXECUTE | _READ_FILE | _WRITE_FILE | _TRUNCATE

GUARDS_TRUNCATION = 3  # the first ABI that does


def abi() -> int:
    """The kernel's Landlock version, or 0 if it has none."""
    try:
        return libc.call("syscall", _CREATE_RULESET, 0, 0, 1)
    except OSError:
        return 0


class Grant:
    """Rights under a path, which is held open so that each child need not look it up again."""

    def __init__(self, version: int, path: str, rights: int) -> None:
        self._target = os.open(path, _O_PATH)
        if not stat.S_ISDIR(os.fstat(self._target).st_mode):
            rights &= _FOR_FILES
        self._rule = struct.pack("=Qi", rights & _file_rights(version), self._target)
        self._is_empty = not rights

    def add_to(self, rules: int) -> None:
        if not self._is_empty:
            libc.call("syscall", _ADD_RULE, rules, 1, self._rule, 0)

    def close(self) -> None:
        os.close(self._target)


def grants(version: int, wanted: Iterable[tuple[str, int]]) -> Iterator[Grant]:
    for path, rights in wanted:
        with contextlib.suppress(FileNotFoundError, PermissionError):  # granting less is safe
            yield Grant(version, path, rights)


def empty_ruleset(version: int) -> int:
    """A descriptor for rules that deny all that `version` can."""
    tcp = 0b11 if version >= 4 else 0
    signals_and_abstract_sockets = 0b11 if version >= 6 else 0
    handled = struct.pack("QQQ", _file_rights(version), tcp, signals_and_abstract_sockets)
    return libc.call("syscall", _CREATE_RULESET, handled, len(handled), 0)


def _file_rights(version: int) -> int:
    return (1 << {1: 13, 2: 14, 3: 15, 4: 15}.get(version, 16)) - 1


def restrict(rules: int) -> None:
    libc.call("syscall", _RESTRICT_SELF, rules, 0)
