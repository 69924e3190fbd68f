"""Landlock: which files a process may open."""

from __future__ import annotations

import os
import stat
import struct
from collections.abc import Iterable

from . import libc

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # the same on every architecture

_EXECUTE = 1 << 0
_WRITE_FILE = 1 << 1
_READ_FILE = 1 << 2
_READ_DIR = 1 << 3
_REMOVE = 1 << 4 | 1 << 5
_MAKE_DIR = 1 << 7
_MAKE_FILE = 1 << 8
_REFER = 1 << 13
_TRUNCATE = 1 << 14

LIST = _READ_DIR
READ = _EXECUTE | _READ_FILE | _READ_DIR
WRITE = READ | _WRITE_FILE | _REMOVE | _MAKE_DIR | _MAKE_FILE | _REFER | _TRUNCATE
_FOR_FILES = _EXECUTE | _READ_FILE | _WRITE_FILE | _TRUNCATE

GUARDS_TRUNCATION = 3  # the first ABI that does


def abi() -> int:
    """The kernel's Landlock version, or 0 if it has none."""
    try:
        return libc.call("syscall", _CREATE_RULESET, 0, 0, 1)
    except OSError:
        return 0


def ruleset(version: int, grants: Iterable[tuple[str, int]]) -> int:
    """A descriptor for rules that deny all that `version` can, but for `grants`."""
    files = (1 << {1: 13, 2: 14, 3: 15, 4: 15}.get(version, 16)) - 1
    tcp = 0b11 if version >= 4 else 0
    signals_and_abstract_sockets = 0b11 if version >= 6 else 0
    handled = struct.pack("QQQ", files, tcp, signals_and_abstract_sockets)
    rules = libc.call("syscall", _CREATE_RULESET, handled, len(handled), 0)
    for path, rights in grants:
        try:
            target = os.open(path, os.O_PATH)
        except (FileNotFoundError, PermissionError):
            continue  # granting less is safe
        if not stat.S_ISDIR(os.fstat(target).st_mode):
            rights &= _FOR_FILES
        if rights:
            libc.call("syscall", _ADD_RULE, rules, 1, struct.pack("=Qi", rights & files, target), 0)
        os.close(target)
    return rules


def restrict(rules: int) -> None:
    libc.call("syscall", _RESTRICT_SELF, rules, 0)
