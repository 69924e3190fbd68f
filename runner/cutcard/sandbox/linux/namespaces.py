"""Confine files by namespaces, where the kernel has no Landlock.

A *keeper* is the first process of the namespaces that a template's players share, and builds their
`View`. The template stays outside, so it and the runner know each player by its true process id.
"""

import os
import signal
import socket
from collections.abc import Callable

from . import libc
from .view import View

USER, _MOUNT, _PID, _NETWORK = 0x10000000, 0x20000, 0x20000000, 0x40000000


class Namespaces:
    def __init__(self, work: str) -> None:
        """Raises OSError if this machine does not allow them."""
        self._view, self._is_root = View(work), os.geteuid() == 0
        self._line, theirs = socket.socketpair()
        with theirs:
            self._keeper = _fork_after(self._create)
            if self._keeper == 0:
                self._keep(theirs)
        if not self._line.recv(1):
            self.close()
            raise OSError("the view could not be built")
        names = ("user", "pid", "mnt", "net")
        self._held = {x: os.open(f"/proc/{self._keeper}/ns/{x}", os.O_RDONLY) for x in names}

    def _create(self) -> None:
        """The network is empty, since /proc/self/net would tell of other processes."""
        uid, gid = os.geteuid(), os.getegid()
        libc.call("unshare", _MOUNT | _PID | _NETWORK | (0 if self._is_root else USER))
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
        return _fork_after(lambda: self._join(*["user"] * (not self._is_root), "pid"))

    def enter(self, folder: str, tools: list[str], programs: list[str], as_user: bool) -> None:
        """For a child of `fork`. One that will not get a user id of its own gets a user namespace,
        since /proc hides only the processes that it could not trace."""
        self._join("mnt", "net")
        libc.call("unshare", _MOUNT)
        self._view.add_seat(folder, tools, programs)
        if as_user:
            libc.call("unshare", USER)
        os.chroot(self._view.top)
        os.chdir(folder)

    def _join(self, *names: str) -> None:
        for name in names:
            libc.call("setns", self._held[name], 0)

    def close(self) -> None:
        """Every player must have been waited for."""
        os.kill(self._keeper, signal.SIGKILL)
        os.waitpid(self._keeper, 0)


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
