"""The engine's end of what a player hears and says, and the door by which `stub.py` brings one."""

import ast
import contextlib
import os
import shlex
import socket
import subprocess
import sys
from pathlib import Path
from typing import Any

OWN_FILES = (".stdin", ".stdout")  # of an engine, in its home folder
_CHUNK = 1 << 16


class Wire:
    """Nothing here blocks. Until it has its ends, it only keeps what is to be sent."""

    def __init__(self, source: Any = None, sink: Any = None, stub: Any = None) -> None:
        self.source, self.sink, self.stub = source, sink, stub
        self.unsent, self.is_plugged = bytearray(), sink is not None
        self.is_closed = False  # the engine will say no more
        self.is_gone = False  # nor hear any more, though a thread of its may go on reading
        self.is_probed = self._was_reset = False

    def plug(self, connection: socket.socket | None) -> "Wire":
        if connection:
            self.is_plugged = True
            connection.setblocking(False)
            self.source = self.sink = connection.makefile("rwb", 0)
            connection.close()  # which takes effect only when the file is closed
        return self

    def descriptors(self) -> list[Any]:
        return [*filter(None, [self.stub, not self.is_closed and self.source])]

    def read(self) -> bytes | None:
        try:
            data: bytes | None = self.source.read(_CHUNK)
        except OSError:  # the engine has closed it, with some of it unread
            data, self._was_reset = b"", True
        self.is_closed = data == b""
        return data

    def write(self) -> None:
        if self.sink and self.unsent and not self.is_gone:
            with contextlib.suppress(OSError):
                del self.unsent[: self.sink.write(self.unsent) or 0]

    def is_unread(self) -> bool:
        """Whether the engine has yet to read some of it, as far as this system says."""
        with contextlib.suppress(OSError, ImportError, TypeError):
            import fcntl
            import termios

            asked = termios.TIOCOUTQ if self.sink is self.source else termios.FIONREAD
            if any(fcntl.ioctl(self.sink, asked, bytes(4))):
                return True
        return bool(self.unsent) or self._was_reset

    def is_wanted(self) -> bool:
        """Whether the engine reads on. The first call sends it a blank, to find out."""
        if not self.is_probed and not self.is_unread():
            self.is_probed, self.unsent = True, bytearray(b" ")
            self.write()
        return self.is_probed and not self.is_unread()

    def release(self, status: int) -> None:
        """Let its stub end, since an engine may wait for that."""
        stub, self.stub = self.stub, None
        if stub:
            with stub, contextlib.suppress(OSError):
                stub.send(b"%d" % status)

    def unplug(self) -> None:
        for end in filter(None, (self.source, self.sink)):
            end.close()
        self.source = self.sink = None

    def close(self, status: int) -> None:
        self.unplug()
        self.release(status)


class Door:
    """It lies in the engine's home folder, which no player can reach."""

    def __init__(self, home: Path) -> None:
        stub = [sys.executable, "-SP", str(Path(__file__).with_name("stub.py"))]
        self._own = [home / name for name in OWN_FILES]
        if sys.platform == "win32":
            self.socket = socket.create_server(("127.0.0.1", 0))
            self.command = subprocess.list2cmdline([*stub, str(self.socket.getsockname()[1])])
        else:
            with contextlib.chdir(home):
                self.socket = socket.create_server("door", family=socket.AF_UNIX)
            self.command = shlex.join([*stub, str(home)])

    def admit(self) -> tuple[list[str], Wire]:
        """A stub's seat and arguments, and its wire."""
        stub = self.socket.accept()[0]
        if sys.platform == "win32":
            return ast.literal_eval(stub.makefile("rb", 0).readline().decode()), Wire().plug(stub)
        hello, (source, sink), _, _ = socket.recv_fds(stub, _CHUNK, 2)
        hello += b"" if hello.endswith(b"\n") else stub.makefile("rb").readline()
        return ast.literal_eval(hello.decode()), Wire(
            self._opened(source, "rb"), self._opened(sink, "wb"), stub
        )

    def _opened(self, end: int, mode: str) -> Any:
        """One that it only inherited would show a player the deal, or let it print the result."""
        if any(x.exists() and os.path.samestat(x.stat(), os.fstat(end)) for x in self._own):
            os.close(end)
            return open(os.devnull, mode, 0)
        os.set_blocking(end, False)
        return open(end, mode, 0)
