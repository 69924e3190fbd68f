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
Grant = tuple[int, int]  # rights, and the descriptor of the path under which they hold


def abi() -> int:
    """The kernel's Landlock version, or 0 if it has none."""
    try:
        return libc.call("syscall", _CREATE_RULESET, 0, 0, 1)
    except OSError:
        return 0


def grants(version: int, wanted: Iterable[tuple[str, int]]) -> Iterator[Grant]:
    """Each path is held open, so that each child need not look it up again."""
    for path, rights in wanted:
        with contextlib.suppress(FileNotFoundError, PermissionError):  # granting less is safe
            target = os.open(path, _O_PATH)
            if not stat.S_ISDIR(os.fstat(target).st_mode):
                rights &= _FOR_FILES
            yield rights & _file_rights(version), target


def add(rules: int, rights: int, target: int) -> None:
    if rights:
        libc.call("syscall", _ADD_RULE, rules, 1, struct.pack("=Qi", rights, target), 0)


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
