"""Put the layers of confinement around a child of the template."""

import os
import re
import stat
import struct
from collections.abc import Callable, Iterator
from typing import Any

from cutcard.sandbox import readable
from cutcard.sandbox.folder import walk

from . import landlock, libc, rlimits, seccomp

_CAP_DAC_READ_SEARCH = 2
_PR_SET_DUMPABLE, _PR_SET_KEEPCAPS, _PR_CAP_AMBIENT, _AMBIENT_RAISE = 4, 8, 47, 2
_CLONE_NEWUSER = 0x10000000


class Confiner:
    """Finds out once which layers this machine allows, and puts them around each child.

    From then on a layer that fails is an error, so that confinement never weakens unnoticed.
    """

    def __init__(self, work: str, masks: dict[str, str]) -> None:
        """`work` holds the seats' folders. `masks` hides features, to test the fallbacks."""
        self._work = work
        self._shared_rules: dict[tuple[str, ...], int] = {}
        self._own_grants: dict[tuple[str, ...], list[landlock.Grant]] = {}
        self._roots = readable.roots()

        self.landlock = landlock.abi()
        if "landlock" in masks:
            self.landlock = min(self.landlock, int(masks["landlock"] or 0))

        self._filters: dict[str, bytes] = {}
        if "seccomp" not in masks and (target := seccomp.architecture()):
            guarded = self.landlock >= landlock.GUARDS_TRUNCATION
            filters = {x: seccomp.compile_filter(target, x, guarded) for x in seccomp.FORKING}
            if _works(lambda: seccomp.install(filters["refused"])):
                self._filters = filters

        # With a strict umask or in a private home folder, other users cannot load Python.
        needed = [*readable.python_roots(), *readable.SDK]
        self._private = not all(map(_readable_by_all, needed)) or not open_to_all(work)
        self._may_search = bool(self.landlock and self._filters)
        self._uids: range | None = None
        if os.geteuid() == 0 and "uids" not in masks:
            uids = seat_uids()
            self._may_search = self._may_search and _works(lambda: become(uids[0], True))
            if self._may_search or not self._private:
                self._uids = uids if _works(lambda: become(uids[0], False)) else None
        # Before Linux 5.14, RLIMIT_NPROC counts all of a user's threads, in whichever namespace.
        is_recent = [*map(int, re.findall(r"\d+", os.uname().release))] >= [5, 14]
        is_wanted = os.geteuid() != 0 and "userns" not in masks
        self._namespaces = is_recent and is_wanted and _works(enter_user_namespace)

        layers = {
            f"Landlock ABI {self.landlock}": self.landlock,
            "seccomp": self._filters,
            "a user id for each seat": self._uids,
            "a user namespace for each seat": self._namespaces,
            "rlimits": True,
        }
        self.layers = [name for name, in_use in layers.items() if in_use]

    def prepare(self, tools: tuple[str, ...]) -> None:
        """Do in the template what every child with these tools would otherwise repeat.

        Hiding cutcard inside site-packages takes a rule for each of its neighbours. Those go
        in a ruleset that is built once. Rulesets intersect, so each child adds a short one
        that narrows the work folder and /proc down to its own.
        """
        if not self.landlock or tools in self._shared_rules:
            return
        files, folders = readable.without_cutcard([*self._roots, *tools])
        shared = landlock.empty_ruleset(self.landlock)
        for rights, target in self._grants([*files, "/proc"], folders, [os.devnull, self._work]):
            landlock.add(shared, rights, target)
            os.close(target)  # there may be more of them than a process can hold open
        self._shared_rules[tools] = shared
        self._own_grants[tools] = list(self._grants([*self._roots, *tools], [], [os.devnull]))

    def _grants(
        self, files: list[str], listable: list[str], writable: list[str]
    ) -> Iterator[landlock.Grant]:
        wanted = [(path, landlock.READ) for path in (*files, *readable.SDK)]
        wanted += [(path, landlock.LIST) for path in (*listable, readable.PACKAGE_PARENT)]
        wanted += [(path, landlock.WRITE) for path in writable]
        return landlock.grants(self.landlock, wanted)

    def confine(self, request: dict[str, Any]) -> None:
        folder, tools = request["folder"], tuple(request["tools"])
        if self.landlock:
            own_rules = landlock.empty_ruleset(self.landlock)
            own = [(path, landlock.READ) for path in readable.about_itself(os.getpid())]
            own += [(folder, landlock.WRITE)]
            for grant in (*self._own_grants[tools], *landlock.grants(self.landlock, own)):
                landlock.add(own_rules, *grant)

        if self._uids:
            uid = self._uids[os.getpid() % len(self._uids)]
            for path in (folder, *dict(walk(folder))):
                os.lchown(path, uid, uid)
            private = self._private or not all(map(_readable_by_all, tools))
            become(uid, keep_search=private and self._may_search)
        else:
            if self._namespaces:
                enter_user_namespace()
            set_capabilities(0)
            # A Python with capabilities of its own starts out closed to the runner's looks.
            libc.prctl(_PR_SET_DUMPABLE, 1)

        libc.forbid_new_privileges()
        if self.landlock:
            landlock.restrict(self._shared_rules[tools])
            landlock.restrict(own_rules)
        rlimits.apply(request, own_count=bool(self._uids or self._namespaces))
        if self._filters:
            seccomp.install(self._filters[request["forking"]])


def _readable_by_all(path: str) -> bool:
    if not os.path.exists(path):
        return True
    return bool(os.stat(path).st_mode & stat.S_IROTH) and open_to_all(path)


def _works(attempt: Callable[[], object]) -> bool:
    """Try something irreversible in a process that is thrown away."""
    child = os.fork()
    if child == 0:
        try:
            libc.forbid_new_privileges()
            attempt()
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(child, 0)[1] == 0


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


def enter_user_namespace() -> None:
    """RLIMIT_NPROC is counted for each user in each namespace, so this gives a seat its own."""
    libc.call("unshare", _CLONE_NEWUSER)


def set_capabilities(bits: int) -> None:
    if target := seccomp.architecture():
        header = struct.pack("Ii", 0x20080522, 0)  # version 3, this process
        number = seccomp.NUMBERS["capset"][target[0]] or 0
        libc.call("syscall", number, header, struct.pack("6I", bits, bits, bits, 0, 0, 0))


def open_to_all(path: str) -> bool:
    """Whether any user can walk down to `path`."""
    parent = os.path.dirname(path)
    return parent == path or (bool(os.stat(parent).st_mode & stat.S_IXOTH) and open_to_all(parent))
