"""Confine files by namespaces, where the kernel has no Landlock.

A *keeper* is the first process of the namespaces that a template's players share, and builds their
`View`. The template keeps out of their PID namespace, so it and the runner know each player by
its true id.
"""

import os
import signal
import socket
from collections.abc import Callable

from . import libc
from .view import Paths, View

_USER, _MOUNT, _PID, _NETWORK = 0x10000000, 0x20000, 0x20000000, 0x40000000


class Namespaces:
    def __init__(self, work: str) -> None:
        """Raises OSError if this machine does not allow them."""
        self._view, self._is_root = View(work), os.geteuid() == 0
        self._line, theirs = socket.socketpair()
        with theirs:
            if (keeper := _fork_after(self._create)) == 0:
                self._keep(theirs)
        if not self._line.recv(1):
            raise OSError("the view could not be built")
        kinds = ["pid", "mnt", "net"] if self._is_root else ["user", "pid", "mnt", "net"]
        self._held = {x: os.open(f"/proc/{keeper}/ns/{x}", os.O_RDONLY) for x in kinds}

    def _create(self) -> None:
        """The network is empty, since /proc/self/net would tell of other processes."""
        uid, gid = os.geteuid(), os.getegid()
        libc.call("unshare", _MOUNT | _PID | _NETWORK | (0 if self._is_root else _USER))
        maps = {"setgroups": "deny", "uid_map": f"{uid} {uid} 1", "gid_map": f"{gid} {gid} 1"}
        for name in () if self._is_root else maps:
            with open(f"/proc/self/{name}", "w") as file:
                file.write(maps[name])

    def _keep(self, line: socket.socket) -> None:
        """It lasts as long as the template, and the kernel kills every player when it ends."""
        try:
            self._line.close()
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that orphans need no waiting for
            self._view.build()
            line.send(b"!")
            line.recv(1)
        finally:
            os._exit(0)

    def fork(self) -> int:
        return _fork_after(lambda: self._join("user", "pid"))

    def enter(self, folder: str, tools: Paths, programs: Paths, as_user: bool) -> None:
        """For a child of `fork`. `as_user` is for one that will get no user id of its own."""
        self._join("mnt", "net")
        libc.call("unshare", _MOUNT)
        self._view.add_seat(folder, tools, programs)
        if as_user:
            enter_user_namespace()
        os.chroot(self._view.top)
        os.chdir(folder)

    def enter_as_template(self, work: str) -> None:
        """It keeps the right to mount, so each child can leave this view for one of its own."""
        home = os.getcwd()
        self._join("user")
        self._held.pop("user", None)  # which cannot be joined twice
        self.enter(work, ["/proc"], [], as_user=False)
        self._view.seal()
        os.chdir(home)

    def _join(self, *names: str) -> None:
        for name in filter(self._held.__contains__, names):
            libc.call("setns", self._held[name], 0)


def enter_user_namespace() -> None:
    """It has its own count for RLIMIT_NPROC, and /proc hides the processes outside it."""
    libc.call("unshare", _USER)


def _fork_after(change: Callable[[], None]) -> int:
    """A new PID namespace takes in only children. So a go-between makes the change, forks and ends,
    and its child passes to the template, which is a subreaper."""
    reader, writer = os.pipe()
    with open(reader, "rb", 0) as heard, open(writer, "wb", 0) as said:
        if (between := os.fork()) == 0:
            try:
                change()
                if (child := os.fork()) == 0:
                    return 0
                said.write(b"%d" % child)
            except BaseException as error:
                os._exit(getattr(error, "errno", None) or 1)
            os._exit(0)
        if status := os.waitstatus_to_exitcode(os.waitpid(between, 0)[1]):
            raise OSError(status, os.strerror(status))
        return int(heard.read(32))
