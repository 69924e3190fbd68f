"""The template: a clean Python process that every player is forked from, and then confined.

It is started afresh, never forked from the runner, so its memory holds no seed, config or
other submission for a child to find. A child becomes a Python player in place, which saves
starting an interpreter, or else executes a command.

It may first import libraries for its children, and confines itself before any that a student named.

It takes JSON requests on a socket, and ends when the runner's end of the socket closes.
"""

import contextlib
import fcntl
import json
import os
import resource
import signal
import socket
import sys
from typing import Any, NoReturn

from cutcard.sandbox.folder import remove
from cutcard.sdk import _own_clock, _script

from . import libc, libraries, rlimits, seccomp
from .confiner import Confiner

_PR_SET_CHILD_SUBREAPER = 36


def main() -> None:
    descriptor, work, masks = sys.argv[1:]
    channel = socket.socket(fileno=int(descriptor))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    children: set[int] = set()
    is_first = os.getcwd() == work  # and so it outlasts the others
    try:
        with contextlib.suppress(OSError):  # an old gVisor has none, and reaps orphans itself
            libc.prctl(_PR_SET_CHILD_SUBREAPER, 1)
        confiner = Confiner(work, json.loads(masks))
        compile("", "", "exec")  # the compiler sets itself up on first use: once, not per child
        _own_clock.replace_clocks()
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
        if is_first:
            remove(work)
        os._exit(0)


def _serve(request: Any, pipes: list[int], confiner: Confiner, children: set[int]) -> object:
    if "load" in request:
        if request["confined"]:
            confiner.confine_itself()
        about = {"layers": confiner.layers, "can_confine_itself": confiner.can_confine_itself}
        return about | libraries.load(request["load"], request["is_vouched_for"])
    if "reap" in request:
        children.remove(request["reap"])
        return _reap(request["reap"])
    try:
        if request["confined"]:
            confiner.prepare(tuple(request["tools"]))
        child = confiner.fork(request["confined"])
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
    is_python = request["python"] or request["main"] == _script.__name__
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
        rlimits.widen_stack(request["memory"], is_python)
        if is_python:
            _own_clock.join_the_match()
        is_player = request["connects"] is not None
        if (is_player or request["listens"]) and seccomp.hand_over(report, is_player):
            request["is_handed_over"] = is_player
        if request["confined"]:
            confiner.confine(request)
        os.set_inheritable(report, False)
        os.closerange(3, report)
        os.closerange(report + 1, 1 << 12)

        if not is_python:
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
        fcntl.fcntl(end, fcntl.F_SETFL, os.O_ASYNC)  # first, since gVisor signals at once
        fcntl.fcntl(end, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(end, fcntl.F_SETOWN, -os.getpid())
