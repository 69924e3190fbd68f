"""Run `python -m cutcard` without paying for its imports each time.

A server imports all of cutcard once, and forks a process for each command. That process has the
command's own stdio, folder, environment and exit status, and runs its exit handlers. It
leaves out the rest of Python's ending, which would copy nearly every page of the server.
"""

import atexit
import contextlib
import functools
import gc
import importlib
import json
import os
import pkgutil
import runpy
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor

from forking_workers import LONGEST_MESSAGE, become, detach, starts_alike, use_nurseries

# These need what only some machines have, or are slow to import and seldom used.
_LEFT_OUT = ("__main__", "cluster", "ipython", "openspiel", "python_engine", "remote", "testing")


class Server:
    """It starts when it is first needed, and ends when this process does."""

    def __init__(self):
        self._environment = dict(os.environ)
        self._socket = None
        self._busy = threading.Lock()

    def can_run(self, env):
        return starts_alike(env, self._environment) and not self._busy.locked()

    def run(self, arguments, env, timeout, cwd=None, input=""):
        """As `subprocess.run` does with `capture_output` and `text`."""
        request = {"arguments": arguments, "env": env, "cwd": os.path.abspath(cwd or ".")}
        with self._busy, ThreadPoolExecutor(3) as threads:
            stdin, stdout, stderr = os.pipe(), os.pipe(), os.pipe()
            theirs = [stdin[0], stdout[1], stderr[1]]
            socket.send_fds(self._connection(), [json.dumps(request).encode()], theirs)
            for descriptor in theirs:
                os.close(descriptor)
            threads.submit(_write, stdin[1], input)
            printed = [threads.submit(_read, pipe[0]) for pipe in (stdout, stderr)]
            status = self._wait(timeout)
        return subprocess.CompletedProcess(arguments, status, *(each.result() for each in printed))

    def _wait(self, timeout):
        self._socket.settimeout(timeout)
        pid = int(self._socket.recv(32))
        try:
            return int(self._socket.recv(32))
        except BaseException:
            os.kill(pid, signal.SIGKILL)
            self._socket.recv(32)
            raise

    def _connection(self):
        if not self._socket:
            ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            self._folder = tempfile.TemporaryDirectory()
            with theirs:
                started = subprocess.run(
                    [sys.executable, __file__, str(theirs.fileno()), self._folder.name],
                    input=b"",
                    capture_output=True,
                    env=self._environment,
                    pass_fds=[theirs.fileno()],
                )
            assert started.returncode == 0, started.stderr.decode()
            self._socket = ours
        return self._socket


def _read(descriptor):
    with open(descriptor) as pipe:
        return pipe.read()


def _write(descriptor, text):
    with contextlib.suppress(BrokenPipeError), open(descriptor, "w") as pipe:
        pipe.write(text)


def _import_all(package):
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        if not any(word in module.name for word in _LEFT_OUT):
            imported = importlib.import_module(module.name)
            if module.ispkg:
                _import_all(imported)


def _warm_up(folder):
    """Do the work that most commands would begin with, and that no input bears on."""
    import chardet
    import jinja2
    import pygments.lexers

    from cutcard import load_league, read_standings
    from cutcard.cache import code_version

    for library in ("platformdirs", "tabulate"):
        importlib.import_module(library)
    chardet.detect(b"game: blackjack")
    for language in ("python", "java"):
        pygments.lexers.get_lexer_by_name(language)
    code_version()
    # Pydantic builds each validator when it is first used.
    tests = os.path.dirname(__file__)
    load_league(f"{tests}/../configs/blackjack.yaml")
    read_standings(f"{tests}/stores/3-languages/marked")
    # A template is compiled by the first command that needs it.
    jinja2.Environment.__init__ = functools.partialmethod(
        jinja2.Environment.__init__, bytecode_cache=jinja2.FileSystemBytecodeCache(folder)
    )


def _serve(connection):
    """Returns only in a forked process, with its request and its stdio."""
    while True:
        message, stdio, _, _ = socket.recv_fds(connection, LONGEST_MESSAGE, 3)
        if not message:
            os._exit(0)
        pid = os.fork()
        if pid == 0:
            return json.loads(message), stdio
        for descriptor in stdio:
            os.close(descriptor)
        connection.send(b"%d" % pid)
        connection.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))


def _become(request, stdio):
    become(request, stdio)
    sys.path[0] = os.getcwd()  # in place of the folder of this script
    sys.argv[1:] = request["arguments"]


def _end(status):
    threading._shutdown()
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        stream.flush()
    os._exit(status)


if __name__ == "__main__":
    gc.disable()
    _import_all(importlib.import_module("cutcard"))
    _warm_up(sys.argv[2])
    gc.freeze()
    gc.enable()
    use_nurseries(1)
    detach()
    with socket.socket(fileno=int(sys.argv[1])) as connection:
        _become(*_serve(connection))
    try:
        runpy.run_module("cutcard", run_name="__main__", alter_sys=True)
    except SystemExit as ending:
        if isinstance(ending.code, int):
            _end(ending.code)
        raise
