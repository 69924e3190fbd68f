"""A tree of mounts that has only what a player may read, each thing at its usual path.

It uses only the calls that Linux 4.18 has. Whoever builds it needs a mount namespace of its own.
"""

import contextlib
import os
import sys
from collections.abc import Sequence

from cutcard.sandbox import readable

from . import libc

_READ_ONLY, _RESTRICTIONS = 1, 2 | 4 | 8  # the latter are nosuid, nodev and noexec
_REMOUNT, _BIND, _RECURSIVE, _PRIVATE, _FOLLOWER = 32, 1 << 12, 1 << 14, 1 << 18, 1 << 19
Paths = Sequence[str]


class View:
    def __init__(self, work: str) -> None:
        self._work, self.top = work, os.path.join(work, "view")

    def build(self) -> None:
        """The part that all seats share. The caller must be in their PID namespace."""
        _mount("", "/", _FOLLOWER | _RECURSIVE)  # so that no mount of ours reaches the machine
        os.makedirs(self.top, exist_ok=True)
        self._cover("/")
        self._make_way("/proc", "/tmp", "/dev/shm", self._work, sys.executable, *sys.path)
        # Java, and each program that finds its libraries beside itself, needs /proc/self/exe.
        _mount("proc", proc := f"{self.top}/proc", _READ_ONLY | _RESTRICTIONS, "proc")
        # Old kernels heed options only on a remount. By default, group 0 would see every process.
        _mount("", proc, _REMOUNT | _READ_ONLY | _RESTRICTIONS, options="hidepid=2,gid=65533")
        os.mknod(f"{self.top}/.file", 0)
        os.mkdir(f"{self.top}/.folder", 0)
        for entry in os.scandir(proc):
            if not entry.is_symlink() and not entry.name.isdigit():
                _mount(self.top + ("/.folder" if entry.is_dir() else "/.file"), entry.path, _BIND)
        self._show([*readable.roots(), "/etc/alternatives"])
        # This reads as zeros too, but cannot be mapped as shared memory that no limit would count.
        _mount("/dev/full", f"{self.top}/dev/zero", _BIND)

    def add_seat(self, folder: str, tools: Paths, programs: Paths) -> None:
        self._cover(self._work)
        self._make_way(folder, *programs)
        if tools:
            self._show(tools)
        _mount(folder, self.top + folder, _BIND)

    def seal(self) -> None:
        """From inside, for a process that has the right to ignore the modes of the stand-ins."""
        _mount("", "/", _REMOUNT | _BIND | _READ_ONLY | _RESTRICTIONS)

    def _show(self, paths: Paths) -> None:
        """Let these be read, apart from cutcard's own files in them."""
        self._bind(paths)
        for secret in readable.hidden():
            if readable.root_of(secret, paths):
                self._cover(secret)
        self._bind(readable.SDK)

    def _bind(self, paths: Paths) -> None:
        self._make_way(*paths)
        paths = [os.path.realpath(path) for path in paths if os.path.exists(path)]
        for path in paths:
            _mount(path, self.top + path, _BIND | _RECURSIVE)
            _mount("", self.top + path, _PRIVATE | _RECURSIVE)  # a later mount would be writable
        # Each mount inside them has flags of its own, and the kernel refuses to loosen any.
        for path in {*paths, *(each for each in _mounts() if readable.root_of(each, paths))}:
            if os.path.exists(path):
                kept = os.statvfs(path).f_flag & _RESTRICTIONS
                _mount("", self.top + path, _REMOUNT | _BIND | _READ_ONLY | kept)

    def _cover(self, folder: str) -> None:
        _mount("tmpfs", self.top + folder, _RESTRICTIONS, "tmpfs")
        self._furnish(folder)

    def _make_way(self, *paths: str) -> None:
        """Give each path an empty stand-in, and copy the folders and links that lead to it."""
        for path in paths:
            parent, name = os.path.split(path)
            if parent == path or not os.path.isabs(path) or not os.path.exists(path):
                continue
            self._make_way(parent)
            path = os.path.join(os.path.realpath(parent), name)
            with contextlib.suppress(FileExistsError):
                if os.path.islink(path):
                    self._make_way(os.path.join(os.path.dirname(path), os.readlink(path)))
                    os.symlink(os.readlink(path), self.top + path)
                elif os.path.isdir(path):
                    os.mkdir(self.top + path)
                    self._furnish(path)
                else:
                    os.mknod(self.top + path, 0)

    def _furnish(self, folder: str) -> None:
        """As under Landlock, links such as /bin work, and little may be listed or made here."""
        may_list = folder in (readable.PACKAGE_PARENT, readable.PACKAGE)
        os.chmod(self.top + folder, 0o555 if may_list else 0o111)
        with contextlib.suppress(PermissionError, FileNotFoundError):
            for entry in filter(os.DirEntry.is_symlink, os.scandir(folder)):
                os.symlink(os.readlink(entry), self.top + entry.path)


def _mount(source: str, target: str, flags: int, kind: str = "", options: str = "") -> None:
    libc.call("mount", *map(os.fsencode, (source, target, kind)), flags, options.encode())


def _mounts() -> list[str]:
    with open("/proc/self/mounts", "rb") as lines:  # which has a space as \040
        places = [line.split(b" ")[1].decode("unicode_escape") for line in lines]
    return [os.fsdecode(place.encode("latin-1")) for place in places]
