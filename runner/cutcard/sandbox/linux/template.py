"""The template: a clean Python process that every player is forked from, and then confined.

It is started afresh, never forked from the runner, so its memory holds no seed, config or
other submission for a child to find. A child becomes a Python player in place, which saves
starting an interpreter, or else executes a command.

It takes JSON requests on a socket, and ends when the runner's end of the socket closes.
"""

import contextlib
import fcntl
import gc
import importlib
import json
import os
import resource
import signal
import socket
import sys
from typing import Any, NoReturn

import cutcard.sdk._host  # noqa: F401 (so that each child has it already)
from cutcard.sandbox.folder import remove
from cutcard.sdk import _own_clock

from . import libc, procfs, rlimits
from .confiner import Confiner

_NOT_FOR_PLAY = ("f2py", "testing", "tests", "datasets", "distutils")
_PR_SET_CHILD_SUBREAPER = 36


def main() -> None:
    descriptor, work, masks, *packages = sys.argv[1:]
    channel = socket.socket(fileno=int(descriptor))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    children: set[int] = set()
    try:
        libc.prctl(_PR_SET_CHILD_SUBREAPER, 1)
        confiner = Confiner(work, json.loads(masks))
        compile("", "", "exec")  # the compiler sets itself up on first use: once, not per child
        _own_clock.replace_clocks()
        hello = {"layers": confiner.layers} | _preload(packages)
        gc.freeze()  # or a child's first collection would copy every page
        channel.send(json.dumps(hello).encode())
        while True:
            data, pipes, _, _ = socket.recv_fds(channel, 1 << 17, 6)
            if not data:
                break
            channel.send(json.dumps(_serve(json.loads(data), pipes, confiner, children)).encode())
    except ConnectionError:
        pass
    except Exception as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr)  # for the runner's message
    finally:
        for child in children:
            _reap(child)
        remove(work)
        os._exit(0)


def _preload(packages: list[str]) -> dict[str, Any]:
    before, memory = set(sys.modules), _resident()
    for name in packages:
        try:
            package = importlib.import_module(name)
        except BaseException as error:
            return {"error": f"could not preload {name}: {error!r}"}
        # NumPy and scikit-learn load their parts only on demand, which would be in every match.
        for part in getattr(package, "__all__", ()) if hasattr(package, "__path__") else ():
            if part not in vars(package) and part not in _NOT_FOR_PLAY:
                with contextlib.suppress(Exception):
                    importlib.import_module(f"{name}.{part}")
    if "tempfile" in sys.modules:
        sys.modules["tempfile"].tempdir = None  # type: ignore[attr-defined]
    modules = sorted({name.partition(".")[0] for name in sys.modules.keys() - before})
    return {"modules": modules, "memory": _resident() - memory}


def _resident() -> int:
    return procfs.field(procfs.read("/proc/self/status"), b"VmRSS:") * 1024


def _serve(request: Any, pipes: list[int], confiner: Confiner, children: set[int]) -> object:
    if "reap" in request:
        children.remove(request["reap"])
        return _reap(request["reap"])
    try:
        if request["confined"]:
            confiner.prepare(tuple(request["tools"]))
        child = os.fork()
        if child == 0:
            _become_player(request, pipes, confiner)
        children.add(child)
        return {"pid": child}
    except OSError as error:
        return {"error": str(error)}
    finally:
        for pipe in pipes:
            os.close(pipe)


def _reap(child: int) -> dict[str, float]:
    # A child stays unreaped until now, so its id cannot have passed to another process.
    for kill in (os.killpg, os.kill):
        with contextlib.suppress(ProcessLookupError):
            kill(child, signal.SIGKILL)
    _, status, usage = os.wait4(child, 0)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.waitpid(-child, 0)  # its own children, which have passed to us
    return {"status": os.waitstatus_to_exitcode(status), "memory": usage.ru_maxrss * 1024}


def _become_player(request: Any, pipes: list[int], confiner: Confiner) -> NoReturn:
    """Failures go down the `report` pipe, which closes before any of the player's code runs."""
    report, stage = pipes[-1], "confine"
    try:
        stdin, stdout, stderr, *lifeline = pipes[:-1]
        os.setsid()
        _arm(lifeline)
        for number, pipe in enumerate((stdin, stdout, stderr)):
            os.dup2(pipe, number)
        if request["forking"] != "refused":
            os.read(0, 1)  # until the runner is tracing it
        os.chdir(request["folder"])
        for name, value in request["environment"].items():
            os.environ[name] = value
        rlimits.widen_stack(request["memory"], is_python=request["python"])
        if request["python"]:
            _own_clock.join_the_match()
        if request["confined"]:
            confiner.confine(request)
        os.set_inheritable(report, False)
        os.closerange(3, report)
        os.closerange(report + 1, 1 << 12)

        if not request["python"]:
            stage = "execute"
            for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these
                signal.signal(number, signal.SIG_DFL)
            os.execv(request["arguments"][0], request["arguments"])
        os.close(report)
    except BaseException as error:
        os.write(report, json.dumps([stage, getattr(error, "strerror", 0) or repr(error)]).encode())
        os._exit(1)
    try:
        sys.dont_write_bytecode = True
        sys.modules[request["main"]].main(request["arguments"])
    finally:
        os._exit(1)


def _arm(lifeline: list[int]) -> None:
    """Have the kernel kill this process group when the runner's ends of a pipe close.

    Both ends are armed, because either may close first. PR_SET_PDEATHSIG would not do: a
    player can clear it, and it fires when a thread of the parent ends.
    """
    for end in lifeline:
        fcntl.fcntl(end, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(end, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(end, fcntl.F_SETFL, os.O_ASYNC)
