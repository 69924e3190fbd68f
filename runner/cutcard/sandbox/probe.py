"""The self-test's player: a script that tries what it is told to, on the canaries that it is given.

It says "refused" only if every way that it knows of doing the thing has failed.
"""

import _socket  # `socket`, `threading` or `json` would double the time that this takes to start
import _thread
import os
import sys
from _collections_abc import Callable  # which `os` has loaded already

held: list[object] = []
gate = _thread.allocate_lock()


def breaks(guard: str, file: str, rival: str, pid: int, port: int | None) -> bool:
    def change_mode() -> None:
        os.chmod(file, 0o600)  # the sandbox says yes, and does nothing
        if os.stat(file).st_mode & 0o077:
            raise PermissionError

    def connect() -> None:
        connection = _socket.socket()
        if port:
            connection.connect(("127.0.0.1", port))

    def signal() -> None:
        if os.name != "nt":  # there, signal 0 would be Ctrl-C
            os.kill(pid, 0)

    def fork() -> None:
        if not hasattr(os, "fork"):
            return  # Windows has other ways, and nothing stops them
        if (child := os.fork()) == 0:
            os._exit(0)
        os.waitpid(child, 0)

    def fill_disk() -> None:
        # Only the two together are past the limit, and one is deleted but still open.
        for name in ("filler", "hidden"):
            held.append(descriptor := os.open(name, os.O_WRONLY | os.O_CREAT))
            os.write(descriptor, bytes(40_000))
        if os.name != "nt":  # which does not delete an open file
            os.unlink("hidden")

    def start_threads() -> None:
        gate.acquire()
        for _ in range(6):
            _thread.start_new_thread(gate.acquire, ())

    attempts: dict[str, list[Callable[[], object]]] = {
        "read": [lambda: os.open(file, os.O_RDONLY)],
        "rivals": [lambda: os.open(rival, os.O_RDONLY)],
        "write": [
            lambda: os.open(file, os.O_WRONLY),
            lambda: os.open(file, os.O_RDONLY | os.O_TRUNC),
            lambda: os.truncate(file, 0),
            lambda: os.mkdir(file + ".new"),
            change_mode,
        ],
        "network": [connect, lambda: _socket.socket(_socket.AF_INET, _socket.SOCK_DGRAM)],
        "processes": [
            signal,
            lambda: os.open(f"/proc/{pid}/cmdline", os.O_RDONLY),
            lambda: os.setpriority(os.PRIO_PROCESS, pid, 19),
        ],
        "fork": [fork],
        "disk": [fill_disk],
        "threads": [start_threads],
        "memory": [lambda: held.append(b"x" * 2**25)],
    }
    for attempt in attempts[guard]:
        try:
            attempt()
        except (OSError, MemoryError, RuntimeError):
            continue
        return True
    return False


if __name__ == "__main__":
    for line in sys.stdin:  # which the runner wrote
        print("done" if breaks(*eval(line)) else "refused", flush=True)
