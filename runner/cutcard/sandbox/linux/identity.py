"""Who a player runs as."""

import os
import re
import stat
import struct

from . import libc
from .seccomp import NUMBERS, architecture

_CAP_DAC_READ_SEARCH = 2
_PR_SET_DUMPABLE, _PR_SET_KEEPCAPS, _PR_CAP_AMBIENT, _AMBIENT_RAISE = 4, 8, 47, 2
_CLONE_NEWUSER = 0x10000000


def seat_uids() -> range:
    """User ids that no account is likely to have. A container may map only the first 65,536."""
    with open("/proc/self/uid_map") as lines:
        mapped = [range(int(f[0]), int(f[0]) + int(f[2])) for f in map(str.split, lines)]
    wide = range(0x7000_0000, 0x7040_0000)  # one for each possible process id
    return wide if any(wide[0] in r and wide[-1] in r for r in mapped) else range(20_000, 60_000)


def become(uid: int, keep_search: bool) -> None:
    """Give up root. `keep_search` lets the process reach an interpreter in a private home
    folder; it opens every file to reading, so it is safe only under Landlock and seccomp."""
    libc.prctl(_PR_SET_KEEPCAPS, keep_search)
    os.setgroups([])
    os.setresgid(uid, uid, uid)
    os.setresuid(uid, uid, uid)
    if keep_search:
        set_capabilities(1 << _CAP_DAC_READ_SEARCH)
        libc.prctl(_PR_CAP_AMBIENT, _AMBIENT_RAISE, _CAP_DAC_READ_SEARCH)


def namespaces_count_threads() -> bool:
    """Before Linux 5.14, RLIMIT_NPROC counts all of a user's threads, in whichever namespace."""
    return [int(each) for each in re.findall(r"\d+", os.uname().release)[:2]] >= [5, 14]


def enter_user_namespace() -> None:
    """RLIMIT_NPROC is counted for each user in each namespace, so this gives a seat its own."""
    libc.call("unshare", _CLONE_NEWUSER)


def stay_visible() -> None:
    """A Python with capabilities of its own starts out closed to the runner's looks."""
    libc.prctl(_PR_SET_DUMPABLE, 1)


def set_capabilities(bits: int) -> None:
    target = architecture()
    if target:
        header = struct.pack("Ii", 0x20080522, 0)  # version 3, this process
        number = NUMBERS["capset"][target[0]] or 0
        libc.call("syscall", number, header, struct.pack("6I", bits, bits, bits, 0, 0, 0))


def open_to_all(path: str) -> bool:
    """Whether any user can walk down to `path`."""
    parent = os.path.dirname(path)
    if parent == path:
        return True
    return bool(os.stat(parent).st_mode & stat.S_IXOTH) and open_to_all(parent)
