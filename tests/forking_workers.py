"""Start workers and templates without paying for their imports each time.

A nursery imports just what one of them does, and forks each. This script is started in its place,
hands over its descriptors, folder, environment and cores, and ends as the fork does.
The sandbox's own tests start both as usual, and so does a command that is started as users start it.
"""

import _socket  # `socket` would double the time that a stand-in takes to start
import marshal
import os
import sys

WORKER, TEMPLATE = "cutcard.league.workers.worker", "cutcard.sandbox.linux.template"
_OF_THE_SANDBOX = ("tests/sandbox/", "tests/match/test_players.py")
# Python and the C library read these as they start, which is too early for a fork.
_READ_AT_START = ("PYTHON", "LANG", "LC_", "LD_", "TZ")
LONGEST_MESSAGE = 2**18


def starts_alike(one, other):
    """Whether a fork of a process with one environment can pass for a start with the other."""
    names = [name for name in {*one, *other} if name.startswith(_READ_AT_START)]
    return sys.platform == "linux" and all(one.get(name) == other.get(name) for name in names)


def become(request, stdio):
    for number, descriptor in enumerate(stdio):
        os.dup2(descriptor, number)
        os.close(descriptor)
    os.chdir(request["cwd"])
    os.environ.clear()
    os.environ.update(request["env"])
    if "tempfile" in sys.modules:
        sys.modules["tempfile"].tempdir = None


def use_nurseries(count):
    """From now on. Those of workers take turns, since the forks of one share its hash seed."""
    import itertools

    from cutcard.league.workers import pool
    from cutcard.sandbox import environment

    if sys.platform == "linux":
        usual, ours = environment.python_running, dict(os.environ)
        templates = _start_nursery(TEMPLATE, environment.common())
        workers = itertools.cycle([_start_nursery(WORKER, ours, templates) for _ in range(count)])
        _use_templates(templates)
        pool.python_running = lambda module, call: (
            (_standing_in(next(workers)) if starts_alike(ours, os.environ) else None)
            or usual(module, call)
        )


def _use_templates(address):
    from cutcard.sandbox import environment

    usual, common = environment.python_running, environment.common()
    environment.python_running = lambda module, call: (
        (_standing_in(address) if module == TEMPLATE and environment.common() == common else None)
        or usual(module, call)
    )


def _standing_in(address):
    if os.environ.get("PYTEST_CURRENT_TEST", "").startswith(_OF_THE_SANDBOX):
        return None
    return [sys.executable, "-I", "-S", __file__, address]


def _start_nursery(module, env, templates=None):
    """It ends when this process does, which closes the pipe."""
    import subprocess
    import tempfile

    address = os.path.join(tempfile.mkdtemp(), "nursery")
    code = (
        f"import sys; sys.path.insert(0, {os.path.dirname(__file__)!r}); import {__name__} as module; "
        f"del sys.path[0]; module._nursery{module, address, templates}"
    )
    lifeline, _ = os.pipe()
    command = [sys.executable, "-P", "-c", code]
    started = subprocess.run(command, stdin=lifeline, capture_output=True, text=True, env=env)
    os.close(lifeline)
    assert started.returncode == 0, started.stderr
    return address


def detach():
    """So that a test which looks for processes that it has left behind does not find this one."""
    if os.fork():
        os._exit(0)
    with open(os.devnull, "w") as nowhere:
        for descriptor in (1, 2):
            os.dup2(nowhere.fileno(), descriptor)


def _nursery(name, address, templates):
    import gc  # these are among a template's own imports, so a player finds no more than usual
    import importlib
    import select
    import signal
    import socket

    module = importlib.import_module(name)
    if templates:
        _use_templates(templates)
    gc.freeze()
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as door:
        door.bind(address)
        door.listen()
        detach()
        os.setsid()  # Ctrl-C is not for its forks
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # which reaps the minders
        while select.select([door, 0], [], [])[0] == [door]:
            with door.accept()[0] as stand_in:
                if os.fork() == 0:
                    try:
                        door.close()
                        _mind(module, stand_in)
                    finally:
                        os._exit(1)
    os.unlink(address)
    os.rmdir(os.path.dirname(address))


def _mind(module, stand_in):
    """Run the module, kill it if its stand-in is killed, and else report how it ended."""
    import select
    import signal
    import socket

    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    message, descriptors, _, _ = socket.recv_fds(stand_in, LONGEST_MESSAGE, 4)
    request = marshal.loads(message)
    if (pid := os.fork()) == 0:
        stand_in.close()
        become(request, descriptors[:3])
        sys.argv[1:] = [*map(str, descriptors[3:]), *request["arguments"]]
        _keep_to_the_cores_of(request["pid"])
        try:
            module.main()
        except BaseException:
            sys.excepthook(*sys.exc_info())
        os._exit(1)
    select.select([stand_in, os.pidfd_open(pid)], [], [])
    os.kill(pid, signal.SIGKILL)
    stand_in.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))


def _keep_to_the_cores_of(stand_in):
    """A template is moved to its referee's core before each player starts."""
    import contextlib

    def follow(own=os.getpid()):  # noqa: B008 (a player inherits this, and must not act on it)
        if os.getpid() == own:
            with contextlib.suppress(OSError):
                os.sched_setaffinity(0, os.sched_getaffinity(stand_in))

    follow()
    if sys.argv[1:]:
        os.register_at_fork(before=follow)


def _stand_in(address, *arguments):
    """A template's first argument is the descriptor of its socket. A worker has none."""
    nursery = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
    nursery.connect(address)
    descriptors = b"".join(int(n).to_bytes(4, sys.byteorder) for n in (0, 1, 2, *arguments[:1]))
    request = {"cwd": os.getcwd(), "env": dict(os.environ), "pid": os.getpid()}
    message = marshal.dumps(request | {"arguments": arguments[1:]})
    nursery.sendmsg([message], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, descriptors)])
    status = int(nursery.recv(32))
    if status < 0:
        os.kill(os.getpid(), -status)
    os._exit(status)


if __name__ == "__main__":
    _stand_in(*sys.argv[1:])
