"""What `seat.command` runs. It stands in for a player, which only the worker can confine.

It hands the worker its stdin and stdout, and ends with the status that it is sent.
"""

import os
import socket
import sys


def main(door: str, *seat_and_arguments: str) -> None:
    hello = f"{[*seat_and_arguments]!a}\n".encode()  # since `json` is slow to load
    if sys.platform == "win32":  # which cannot hand them over, so they are copied
        import threading

        def copy_in() -> None:
            while data := os.read(0, 1 << 16):
                worker.sendall(data)
            worker.shutdown(socket.SHUT_WR)

        worker = socket.create_connection(("127.0.0.1", int(door)))
        worker.sendall(hello)
        threading.Thread(target=copy_in, daemon=True).start()
        while data := worker.recv(1 << 16):
            os.write(1, data)
        os._exit(0)
    os.chdir(door)  # since a socket's whole path may be too long for it
    worker = socket.socket(socket.AF_UNIX)
    worker.connect("door")
    socket.send_fds(worker, [hello], [0, 1])
    os._exit(int(worker.recv(8) or 0))


if __name__ == "__main__":
    main(*sys.argv[1:])
