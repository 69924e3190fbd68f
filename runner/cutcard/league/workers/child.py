"""A Python process that answers each pickled request on stdin with a pickled reply on stdout.

`multiprocessing` would not do. Its forks would hold the seed and every id, its spawns run the
caller's script again, and its workers outlive a parent that is killed.
"""

import contextlib
import os
import pickle
import subprocess
import time
from subprocess import PIPE
from typing import IO, Any

from cutcard.match.blame import describe_status
from cutcard.sandbox.environment import APART, python_running

TIME_TO_LEAVE = 1.2


class Child:
    """It runs the `main` of `module`, and starts when it is asked something."""

    def __init__(self, module: str, briefing: object, stderr: int | None = None) -> None:
        self._command, self._stderr = python_running(module, "main()"), stderr
        self._briefing = pickle.dumps(briefing)  # the first thing that each process reads
        self._process: subprocess.Popen[bytes] | None = None
        self.dismissed = False

    def ask(self, request: object) -> Any:
        """Raises ChildProcessError if it dies, and another OSError if it cannot start."""
        message = pickle.dumps(request)
        if self._process is None and not self.dismissed:
            message = self._briefing + message
            self._process = subprocess.Popen(
                self._command, stdin=PIPE, stdout=PIPE, stderr=self._stderr, **APART
            )
        process = self._process
        if self.dismissed or process is None:
            self.end()  # it may have been dismissed while it was starting
            raise ChildProcessError("was dismissed")
        assert process.stdin and process.stdout
        try:
            process.stdin.write(message)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self.wait(time.monotonic() + TIME_TO_LEAVE)
            how = describe_status(process.returncode).replace("closed its stdout or ", "")
            raise ChildProcessError(how) from None

    def dismiss(self) -> None:
        self.dismissed = True
        if (process := self._process) and process.stdin:
            with contextlib.suppress(OSError):
                process.stdin.close()

    def wait(self, deadline: float) -> None:
        if process := self._process:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(max(deadline - time.monotonic(), 0))
            process.kill()
            with contextlib.suppress(OSError), process:  # closes its pipes and reaps it
                self._process = None

    def end(self) -> None:
        self.dismissed = True
        self.wait(deadline=0)


def own_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """For the child: its requests and its replies, where a plugin cannot spoil them."""
    pipes = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    os.dup2(2, 1)  # a plugin may print
    # On Windows, loading a library such as NumPy looks at stdin, and waits for whoever reads it.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    return pipes
