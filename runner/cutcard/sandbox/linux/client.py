"""The runner's side of each process that is forked from a template."""

import contextlib
import json
import os
import select
import signal
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cutcard.core.text import RunnerError
from cutcard.sandbox import environment, own_clock, readable
from cutcard.sandbox.process import OPEN_FILES, CannotExecute, Ending, Launch, Process, Reading

from . import procfs

_CHUNK = 1 << 16
Asker = Callable[..., Any]  # sends the template a request, and gives its reply


class LinuxProcess(Process):
    _FORKING = "refused"  # one of `seccomp.FORKING`

    def __init__(self, ask: Asker, launch: Launch, folder: Path, confined: bool) -> None:
        super().__init__(launch, folder, confined)
        self._ask = ask
        variables = environment.for_seat(folder, launch.tools)
        if self._FORKING == "traced":
            # A `Pool()` then fits, and a high limit leaves room to spare.
            cores = min(launch.caps.processes - 1, 4)
            variables |= {"PYTHON_CPU_COUNT": str(cores)} | environment.START_UP
        request = {name: getattr(launch, name) for name in ("arguments", "python", "main", "tools")}
        request |= vars(launch.caps) | {"open_files": OPEN_FILES, "forking": self._FORKING}
        request |= {"folder": str(folder), "confined": confined, "environment": variables}
        with contextlib.ExitStack() as ours, contextlib.ExitStack() as temporary:
            if launch.clock:
                given = launch.clock.given(folder, not launch.python or launch.caps.processes > 1)
                variables.update(ours.enter_context(given))
                self._given += own_clock.ROOM

            def pipe(reader: contextlib.ExitStack, writer: contextlib.ExitStack) -> tuple[Any, Any]:
                read, write = os.pipe()
                outlet = reader.enter_context(open(read, "rb", buffering=0))
                return outlet, writer.enter_context(open(write, "wb", buffering=0))

            their_input, self._input = pipe(temporary, ours)
            self._output, their_output = pipe(ours, temporary)
            self._errors, their_errors = pipe(ours, temporary)
            self._lifeline = pipe(ours, ours)
            report, their_report = pipe(temporary, temporary)
            theirs = (their_input, their_output, their_errors, *self._lifeline, their_report)
            reply = ask(request, [end.fileno() for end in theirs])
            if "error" in reply:
                raise RunnerError(f"could not start a player: {reply['error']}")
            self.pid = reply["pid"]
            their_report.close()
            for path in readable.about_itself(self.pid):
                # The kernel may drop a file of /proc that nobody holds, and the right to read it.
                with contextlib.suppress(OSError):
                    ours.enter_context(open(path, "rb", buffering=0))
            self._begin()
            if failure := report.read():
                ask({"reap": self.pid})
                stage, reason = json.loads(failure)
                if stage == "execute":
                    raise CannotExecute(reason)
                raise RunnerError(f"could not confine a player: {reason}")
            self._pipes = ours.pop_all()

        self._to, self._from = self._input.fileno(), self._output.fileno()
        os.set_blocking(self._to, False)
        os.set_blocking(self._errors.fileno(), False)
        self._poll = select.poll()
        self._poll.register(self._from, select.POLLIN)
        self._poll.register(self._errors, select.POLLIN)

    def _begin(self) -> None:
        """Called before it runs any code of its own."""

    def send(self, data: bytes) -> bytes:
        try:
            data = data[os.write(self._to, data) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            return b""  # `receive` will tell whether it has ended
        if data:  # so that `receive` waits only until there is room for more
            self._poll.register(self._to, select.POLLOUT)
        return data

    def receive(self, patience: float) -> bytes | None:
        received = None
        for descriptor, _ in self._poll.poll(patience * 1000):
            if descriptor == self._from:
                received = os.read(descriptor, _CHUNK)
            elif descriptor == self._to or self._read_errors() == b"":
                self._poll.unregister(descriptor)
        return received

    def catch_up_on_log(self) -> None:
        if not self._errors.closed:
            self._read_errors()

    def _read_errors(self) -> bytes | None:
        data: bytes | None = self._errors.read(_CHUNK)
        self.log.add(data or b"")
        return data

    def cpu(self) -> float:
        if (seconds := procfs.cpu(self.pid)) is None:
            raise RunnerError("the process that starts players has died")
        return seconds

    def _members(self) -> list[int]:
        return [self.pid]

    def _is_awake(self, thread: int, state: bytes) -> bool:
        # Waiting for a core is state R, and waiting for a disk is D: neither is the player's doing.
        return state in (b"R", b"D")

    def asleep(self) -> bool:
        for pid in self._members():
            for thread in procfs.listing(f"/proc/{pid}/task"):
                if self._is_awake(int(thread), procfs.stat(f"/proc/{pid}/task/{thread}")[0]):
                    return False
        return not self._poll.poll(0)  # it may be waiting for us to read, or to write

    def _measure(self) -> Reading:
        memory = threads = 0
        unlinked: dict[int, int] = {}
        for entry, status in procfs.living(self._members()).items():
            memory += procfs.field(status, b"VmHWM:") * 1024  # so that no burst slips between polls
            threads += procfs.field(status, b"Threads:")
            unlinked |= self._unlinked(entry)
        return Reading(memory, threads, sum(unlinked.values()))

    def _unlinked(self, entry: str) -> dict[int, int]:
        """The bytes in each deleted file that it keeps alive."""
        if procfs.is_hidden(entry):
            return {0: self.launch.caps.disk + 1}  # what cannot be measured could hide anything
        # One that is only mapped has no size that we may read, so it is taken to be large.
        files = dict.fromkeys(procfs.mapped(entry, str(self.folder)), self.launch.caps.disk // 2)
        for descriptor in procfs.listing(f"{entry}/fd"):
            with contextlib.suppress(OSError):
                file = os.stat(f"{entry}/fd/{descriptor}")
                if file.st_nlink == 0:
                    files[file.st_ino] = file.st_size
        return files

    def has_ended(self) -> bool:
        return procfs.stat(f"/proc/{self.pid}")[0] in (b"Z", b"")

    def hang_up(self) -> None:
        with contextlib.suppress(KeyError):
            self._poll.unregister(self._to)
        self._input.close()

    def cut_lifeline(self) -> None:
        for end in self._lifeline:
            end.close()

    def pause(self, paused: bool) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGSTOP if paused else signal.SIGCONT)

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)

    def _end(self) -> Ending:
        with self._pipes:
            reply = self._ask({"reap": self.pid})
            self._read_errors()  # a pipe holds one chunk at most
        return Ending(**reply)
