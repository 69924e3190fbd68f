"""Answer the TCP calls of a player or an engine, so that neither ever has a real address.

seccomp holds each such call until we have answered it. The caller gets a Unix socket, which carries
its bytes without us. A player's call that names an address is never run, so the player gains
nothing by changing the address after we have read it.
"""

import contextlib
import errno
import fcntl
import ipaddress
import itertools
import os
import socket
import struct
import tempfile
import termios
from pathlib import Path

from cutcard.core.text import RunnerError
from cutcard.sandbox.process import Breach

from . import procfs, seccomp

_RECEIVE, _ANSWER, _IS_WAITING, _GIVE = 0xC0502100, 0xC0182101, 0x40082102, 0x40182103
_RUN_IT, _AS_THE_RESULT = 1, 2
_LISTENS = b"00010000"  # a socket's flags in /proc/net/unix
_FIRST_FREE_PORT = 49152
_MOST_SPARE = 16  # of a player's sockets that it has not connected
_MOST_PIECES, _MOST_BYTES = 64, 1 << 18  # that one `sendmsg` takes, since our time is not charged


class Call:
    """A system call that waits for its answer. Each method raises OSError if it has given up."""

    def __init__(self, listener: int) -> None:
        self._listener = listener
        fcntl.ioctl(listener, _RECEIVE, notice := bytearray(80))
        self._id, self.thread, number, *self.arguments = struct.unpack("QI4xi12x6Q", notice)
        self.name = seccomp.name_of(number)

    def answer(self, result: int = 0, error: int = 0, flags: int = 0) -> None:
        fcntl.ioctl(self._listener, _ANSWER, struct.pack("QqiI", self._id, result, -error, flags))

    def give(self, made: socket.socket) -> None:
        """Answer `socket`."""
        made.setblocking(not self.arguments[1] & socket.SOCK_NONBLOCK)
        flags = self.arguments[1] & socket.SOCK_CLOEXEC
        gift = struct.pack("Q4I", self._id, _AS_THE_RESULT, made.fileno(), 0, flags)
        fcntl.ioctl(self._listener, _GIVE, gift)

    def inode(self) -> int:
        """That of the socket which it is about."""
        return os.stat(f"/proc/{self.thread}/fd/{self.arguments[0] & 0xFFFFFFFF}").st_ino

    def memory(self, at: int, length: int, write: bytes = b"") -> bytes:
        """Read some of the caller's memory, after writing what is given."""
        with open(f"/proc/{self.thread}/mem", "r+b", buffering=0) as file:
            # If it is still waiting, its id had not passed to another process.
            fcntl.ioctl(self._listener, _IS_WAITING, struct.pack("Q", self._id))
            os.pwrite(file.fileno(), write[:length], at)
            return os.pread(file.fileno(), length, at)

    def address(self) -> tuple[str, int]:
        data = self.memory(self.arguments[1], min(self.arguments[2] & 0xFFFFFFFF, 24))
        is_six = struct.unpack_from("H", data) == (socket.AF_INET6,)
        port, host = struct.unpack_from("!2xH4x16s" if is_six else "!2xH4s", data)
        return str(ipaddress.ip_address(host.removeprefix(bytes(10) + b"\xff\xff"))), port

    def tell_address(self, port: int, length: int = 16) -> None:
        _, at, length_at, *_ = self.arguments
        [room] = struct.unpack("I", self.memory(length_at, 4))
        address = struct.pack("H", socket.AF_INET) + struct.pack("!H4B8x", port, 127, 0, 0, 1)
        self.memory(at, min(room, len(address)), write=address)
        self.memory(length_at, 4, write=struct.pack("I", length))


def _inode(made: socket.socket) -> int:
    return os.fstat(made.fileno()).st_ino


class _Answerer(contextlib.ExitStack):
    def __init__(self, listener: int) -> None:
        super().__init__()
        self._listener = listener
        self._held: dict[int, socket.socket] = {}  # for each new socket of theirs, by its inode
        self.callback(self._let_go)

    def _let_go(self) -> None:
        os.close(self._listener)
        for each in self._held.values():
            each.close()

    def serve(self) -> bytes:
        """Answer the call that is waiting. Gives the bytes that it sent, if any."""
        with contextlib.suppress(FileNotFoundError):  # a signal has interrupted it
            call = Call(self._listener)
            try:
                return self._answer(call) or b""
            except (OSError, OverflowError, struct.error) as error:  # as for a wild pointer
                entry = f"/proc/{call.thread}"
                if isinstance(error, PermissionError) and not procfs.is_hidden(entry):
                    call.answer(error=errno.EPERM)  # which raises if it had merely ended
                    raise RunnerError(f"sockets need the right to trace: {error}") from None
                call.answer(error=getattr(error, "errno", errno.EFAULT))
        return b""

    def _answer(self, call: Call) -> bytes | None:
        raise NotImplementedError


class Connection(_Answerer):
    """A player's only one. Each of its sockets is one of a pair, of which we hold the other."""

    line: socket.socket  # our end of the one that it has connected
    port: int | None = None
    breach: Breach | None = None

    def __init__(self, listener: int, wanted: int, confined: bool) -> None:
        super().__init__(listener)
        self._wanted, self._confined = wanted, confined
        self._connected: int | None = None  # the inode of its end

    def _answer(self, call: Call) -> bytes | None:
        if call.name == "socket":
            if len(self._held) >= _MOST_SPARE:  # Libraries make a few, to see whether they can.
                self._held.pop(next(iter(self._held))).close()
            ours, theirs = socket.socketpair()
            with theirs:
                self._held[_inode(theirs)] = ours
                call.give(theirs)
        elif (inode := call.inode()) not in (self._connected, *self._held):  # of a pair of its own
            if self._confined and call.name not in ("getsockname", "getpeername"):
                raise OSError(errno.EOPNOTSUPP, "not a socket of ours")
            call.answer(flags=_RUN_IT)
        elif call.name == "connect":
            self._connect(call, inode)
        elif call.name == "bind":
            call.answer()
        elif call.name != "getsockname" and inode != self._connected:
            call.answer(error=errno.ENOTCONN)
        elif call.name == "sendmsg":
            return self._send(call)
        else:
            call.tell_address(self.port or 0 if call.name == "getpeername" else _FIRST_FREE_PORT)
            call.answer()
        return None

    def _connect(self, call: Call, inode: int) -> None:
        host, port = call.address()
        if not _is_local(host) or not port or self._wanted not in (0, port):
            engine = f"port {self._wanted} of localhost" if self._wanted else "localhost"
            words = f"tried to connect to port {port} of {host}; its engine is at {engine}"
        elif self.port is not None:
            words = "tried to connect a second time; a player has one connection for the match"
        else:
            call.answer()
            self.port, self._connected = port, inode
            self.line = self.enter_context(self._held.pop(inode))
            self.line.setblocking(False)
            # Or an urgent byte would wake us, and leave nothing to read.
            self.line.setsockopt(socket.SOL_SOCKET, socket.SO_OOBINLINE, 1)
            return
        self.breach = self.breach or Breach("connection", words)
        call.answer(error=errno.ECONNREFUSED)

    def _send(self, call: Call) -> bytes:
        """`sendmsg` could pass a descriptor, so we take its bytes and it is never run."""
        at, count = struct.unpack("16x2Q", call.memory(call.arguments[1], 32))
        pieces, data = call.memory(at, 16 * min(count, _MOST_PIECES)), b""
        for start, length in struct.iter_unpack("2Q", pieces):
            data += call.memory(start, min(length, _MOST_BYTES - len(data)))
        # What it wrote before this comes first. That is counted while it can write no more.
        [earlier] = struct.unpack("i", fcntl.ioctl(self.line, termios.FIONREAD, bytes(4)))
        call.answer(len(data))
        return self.line.recv(earlier) + data


def _is_local(host: str) -> bool:
    """Many clients ask for this machine by its own name, which they look up in /etc/hosts."""
    rows = map(str.split, procfs.read("/etc/hosts").decode(errors="replace").splitlines())
    own = [row[0] for row in rows if socket.gethostname() in row]
    return host.startswith("127.") or host in ("0.0.0.0", "::", "::1", *own)


class Ports(_Answerer):
    """An engine's own. Each is a Unix socket in a private folder, so none clashes with another."""

    def __init__(self, listener: int, work: Path) -> None:
        super().__init__(listener)
        name = Path(self.enter_context(tempfile.TemporaryDirectory(dir=work))).name
        self.callback(os.close, descriptor := os.open(work, os.O_RDONLY))
        self._folder = f"/proc/self/fd/{descriptor}/{name}/"  # a socket's path must be short
        self._hosts: dict[int, str] = {}  # by port, since IPv4 and IPv6 may share one
        self._free = itertools.cycle(range(_FIRST_FREE_PORT, 2**16))

    def listening(self) -> set[int]:
        return {port for port, listens in self._bound().values() if listens}

    def _bound(self) -> dict[int, tuple[int, bool]]:
        """By inode, the port of each socket that is open, and whether it listens."""
        folder = self._folder.encode()
        rows = (row.split() for row in procfs.read("/proc/net/unix").split(b"\n") if folder in row)
        return {int(x[6]): (int(x[7].removeprefix(folder)), x[3] == _LISTENS) for x in rows}

    def connect(self, port: int) -> socket.socket | None:
        if self._dial(caller := socket.socket(socket.AF_UNIX), port):
            return caller
        caller.close()
        return None

    def _dial(self, caller: socket.socket, port: int) -> bool:
        caller.bind(b"\0" + os.urandom(13))  # With its family, this is as long as a TCP address.
        return caller.connect_ex(f"{self._folder}{port}") == 0

    def _answer(self, call: Call) -> None:
        if call.name == "socket":
            made = socket.socket(socket.AF_UNIX)
            self._held[_inode(made)] = made
            call.give(made)
        elif call.name in ("bind", "listen", "connect") and call.inode() in self._held:
            self._place(call, call.inode())
        elif not (bound := self._bound().get(call.inode())) or not call.arguments[1]:
            call.answer(flags=_RUN_IT)
        elif call.name in ("getsockname", "getpeername"):
            call.tell_address(bound[0] if call.name == "getsockname" else next(self._free))
            call.answer()
        else:
            if call.name.startswith("accept"):  # With no room left, the kernel keeps our address.
                call.tell_address(next(self._free), length=0)
            call.answer(flags=_RUN_IT)

    def _place(self, call: Call, inode: int) -> None:
        made = self._held[inode]
        host, port = ("", 0) if call.name == "listen" else call.address()
        if call.name == "connect":  # as to a player of its own
            if not self._dial(made, port):
                raise OSError(errno.ECONNREFUSED, "nobody listens")
        elif not made.getsockname():
            if port in self.listening() and self._hosts[port] == host:
                raise OSError(errno.EADDRINUSE, "it must try another")
            self._hosts[port := port or next(self._free)] = host
            path = Path(f"{self._folder}{port}")
            path.unlink(missing_ok=True)
            made.bind(str(path))
        if call.name == "listen":
            made.listen()  # with room for every seat, since we must not wait for it
        if call.name != "bind":
            self._held.pop(inode).close()  # so that it closes when the engine closes it
        call.answer()
