"""Put the layers of confinement around the calling process.

`Confiner` finds out once which layers this machine allows. From then on a layer that fails
is an error, so that confinement never weakens unnoticed.
"""

import os
import stat
from collections.abc import Callable, Iterator
from typing import Any

from cutcard.sandbox import readable

from . import identity, landlock, libc, rlimits, seccomp


class Confiner:
    def __init__(self, work: str, masks: dict[str, str]) -> None:
        """`work` holds the seats' folders. `masks` hides features, to test the fallbacks."""
        self._work = work
        self._shared_rules: dict[tuple[str, ...], int] = {}
        self._own_grants: dict[tuple[str, ...], list[landlock.Grant]] = {}
        self._roots = readable.roots()

        self.landlock = landlock.abi()
        if "landlock" in masks:
            self.landlock = min(self.landlock, int(masks["landlock"] or 0))

        self._filters: list[bytes] = []  # by seccomp.Forking
        if "seccomp" not in masks and (target := seccomp.architecture()):
            guarded = self.landlock >= landlock.GUARDS_TRUNCATION
            filters = [seccomp.compile_filter(target, fork, guarded) for fork in seccomp.Forking]
            if _works(lambda: seccomp.install(filters[0])):
                self._filters = filters

        # With a strict umask or in a private home folder, other users cannot load Python.
        needed = [*readable.python_roots(), *readable.sdk()]
        self._private = not all(map(_readable_by_all, needed)) or not identity.open_to_all(work)
        self._may_search = bool(self.landlock and self._filters)
        self._uids: range | None = None
        if os.geteuid() == 0 and "uids" not in masks:
            uids = identity.seat_uids()
            if self._may_search and not _works(lambda: identity.become(uids[0], True)):
                self._may_search = False
            if self._may_search or not self._private:
                self._uids = uids if _works(lambda: identity.become(uids[0], False)) else None
        self._namespaces = (
            os.geteuid() != 0
            and "userns" not in masks
            and identity.namespaces_count_threads()
            and _works(identity.enter_user_namespace)
        )

    def layers(self) -> list[str]:
        layers = {
            f"Landlock ABI {self.landlock}": self.landlock,
            "seccomp": self._filters,
            "a user id for each seat": self._uids,
            "a user namespace for each seat": self._namespaces,
            "rlimits": True,
        }
        return [name for name, in_use in layers.items() if in_use]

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
        for grant in self._grants([*files, "/proc"], folders, [os.devnull, self._work]):
            grant.add_to(shared)
            grant.close()  # there may be more of them than a process can hold open
        self._shared_rules[tools] = shared
        self._own_grants[tools] = list(self._grants([*self._roots, *tools], [], [os.devnull]))

    def _grants(
        self, files: list[str], listable: list[str], writable: list[str]
    ) -> Iterator[landlock.Grant]:
        wanted = [(path, landlock.READ) for path in (*files, *readable.sdk())]
        wanted += [(path, landlock.LIST) for path in (*listable, readable.PACKAGE_PARENT)]
        wanted += [(path, landlock.WRITE) for path in writable]
        return landlock.grants(self.landlock, wanted)

    def confine(self, request: dict[str, Any]) -> None:
        folder, tools = request["folder"], tuple(request["tools"])
        own_rules = None
        if self.landlock:
            own_rules = landlock.empty_ruleset(self.landlock)
            own = [(path, landlock.READ) for path in readable.about_itself(os.getpid())]
            own += [(folder, landlock.WRITE)]
            for grant in (*self._own_grants[tools], *landlock.grants(self.landlock, own)):
                grant.add_to(own_rules)

        if self._uids:
            uid = self._uids[os.getpid() % len(self._uids)]
            _hand_over(folder, uid)
            private = self._private or not all(map(_readable_by_all, tools))
            identity.become(uid, keep_search=private and self._may_search)
        else:
            if self._namespaces:
                identity.enter_user_namespace()
            identity.set_capabilities(0)
            identity.stay_visible()

        libc.forbid_new_privileges()
        if own_rules is not None:
            landlock.restrict(self._shared_rules[tools])
            landlock.restrict(own_rules)
        caps = {name: request[name] for name in ("memory", "threads", "disk", "open_files")}
        caps["threads"] += request["processes"] - 1
        own_count = bool(self._uids or self._namespaces)
        rlimits.apply(**caps, python=request["python"], own_count=own_count)
        if self._filters:
            seccomp.install(self._filters[request["forking"]])


def _readable_by_all(path: str) -> bool:
    if not os.path.exists(path):
        return True
    return bool(os.stat(path).st_mode & stat.S_IROTH) and identity.open_to_all(path)


def _hand_over(folder: str, uid: int) -> None:
    """An earlier process may have used the folder, so this neither recurses nor follows a link."""
    waiting = [folder]
    for each in waiting:  # which grows as we go
        for entry in os.scandir(each):
            os.lchown(entry.path, uid, uid)
            if entry.is_dir(follow_symlinks=False):
                waiting.append(entry.path)
    os.chown(folder, uid, uid)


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
