"""Start workers without paying for their imports each time.

A nursery imports just what a worker does, and forks each one. The pool starts this script in the
worker's place, which hands over its stdio, folder and environment, and ends as the worker does.
A command that is started as users start it has ordinary workers.
"""

import _socket  # `socket` would double the time that a stand-in takes to start
import marshal
import os
import sys

WORKER = "cutcard.league.workers.worker"
# Python and the C library read these as they start, which is too early for a fork.
_READ_AT_START = ("PYTHON", "LANG", "LC_", "LD_", "TZ")
LONGEST_MESSAGE = 2**18


def starts_alike(one, other):
    """Whether a fork of a process with one environment can pass for a start with the other."""
    names = [name for name in {*one, *other} if name.startswith(_READ_AT_START)]
    return sys.platform == "linux" and all(one.get(name) == other.get(name) for name in names)


def become(request, stdio):
    import tempfile

    for number, descriptor in enumerate(stdio):
        os.dup2(descriptor, number)
        os.close(descriptor)
    os.chdir(request["cwd"])
    os.environ.clear()
    os.environ.update(request["env"])
    tempfile.tempdir = None


def use_nurseries(count):
    """From now on, and in turn, since the workers of one nursery share its hash seed."""
    import itertools

    from cutcard.league.workers import pool

    if sys.platform != "linux":
        return
    usual, environment = pool.python_running, dict(os.environ)
    addresses = itertools.cycle([_start_nursery() for _ in range(count)])

    def command(module, call):
        if starts_alike(environment, os.environ):
            return [sys.executable, "-I", "-S", __file__, "stand-in", next(addresses)]
        return usual(module, call)

    pool.python_running = command


def _start_nursery():
    """It ends when this process does, which closes the pipe."""
    import subprocess

    lifeline, _ = os.pipe()
    command = [sys.executable, "-P", __file__, "nursery"]
    started = subprocess.run(command, stdin=lifeline, capture_output=True, text=True)
    os.close(lifeline)
    assert started.returncode == 0, started.stderr
    return started.stdout.strip()


def detach():
    """So that a test which looks for processes that it has left behind does not find this one."""
    if os.fork():
        os._exit(0)
    with open(os.devnull, "w") as nowhere:
        for descriptor in (1, 2):
            os.dup2(nowhere.fileno(), descriptor)


def _nursery():
    import gc
    import importlib
    import select
    import signal
    import socket
    import tempfile

    worker = importlib.import_module(WORKER)
    gc.freeze()
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as door,
    ):
        door.bind(address := os.path.join(folder, "nursery"))
        door.listen()
        print(address, flush=True)
        detach()
        os.setsid()  # Ctrl-C is not for workers
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # which reaps the minders
        while select.select([door, 0], [], [])[0] == [door]:
            with door.accept()[0] as stand_in:
                if os.fork() == 0:
                    try:
                        door.close()
                        _mind(worker, stand_in)
                    finally:
                        os._exit(1)


def _mind(worker, stand_in):
    """Run a worker, kill it if its stand-in is killed, and else report how it ended."""
    import select
    import signal
    import socket

    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    message, stdio, _, _ = socket.recv_fds(stand_in, LONGEST_MESSAGE, 3)
    if (pid := os.fork()) == 0:
        stand_in.close()
        become(marshal.loads(message), stdio)
        try:
            worker.main()
        except BaseException:
            sys.excepthook(*sys.exc_info())
        os._exit(1)
    select.select([stand_in, os.pidfd_open(pid)], [], [])
    os.kill(pid, signal.SIGKILL)
    stand_in.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))


def _stand_in(address):
    nursery = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
    nursery.connect(address)
    stdio = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
    request = marshal.dumps({"cwd": os.getcwd(), "env": dict(os.environ)})
    nursery.sendmsg([request], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, stdio)])
    status = int(nursery.recv(32))
    if status < 0:
        os.kill(os.getpid(), -status)
    os._exit(status)


if __name__ == "__main__":
    {"nursery": _nursery, "stand-in": _stand_in}[sys.argv[1]](*sys.argv[2:])
