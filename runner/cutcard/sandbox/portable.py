"""Processes on systems other than Linux: timeouts and polling, but no confinement.

Windows cannot poll a pipe, so each pipe has a thread that blocks on it.
"""

import contextlib
import errno
import queue
import subprocess
import threading
import time
from pathlib import Path
from typing import IO

import psutil

from . import environment
from .process import CannotExecute, Ending, Launch, Process, Reading

_CHUNK = 1 << 16
_ABOUT_THE_COMMAND = (errno.ENOENT, errno.EACCES, errno.ENOEXEC, errno.ENOTDIR, errno.EINVAL)


class PortableProcess(Process):
    def __init__(self, launch: Launch, folder: Path, confined: bool) -> None:
        super().__init__(launch, folder, confined)
        command = list(launch.arguments)
        if launch.python:
            command[:0] = environment.python_running(launch.main, "main(sys.argv[1:])")
        else:
            command[0] = str(folder / command[0])  # Windows would look in our own folder
        try:
            self._popen = subprocess.Popen(
                command,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=folder,
                env=environment.common() | environment.for_seat(folder, launch.tools),
                **environment.APART,
            )
        except OSError as error:
            if error.errno not in _ABOUT_THE_COMMAND:  # out of descriptors, say
                raise
            raise CannotExecute(error.strerror) from None
        self.pid = self._popen.pid
        self._family = [psutil.Process(self.pid)]
        self._cpu = self._cpu_when_last_seen = 0.0
        self._memory = 0
        self._has_answered = False
        self._outgoing: queue.Queue[bytes | None] = queue.Queue()
        self._incoming: queue.Queue[bytes] = queue.Queue(maxsize=2)
        self._stopped = threading.Event()
        threading.Thread(target=self._write, args=[self._popen.stdin], daemon=True).start()
        threading.Thread(target=self._read, args=[self._popen.stdout], daemon=True).start()
        self._logger = threading.Thread(target=self._log, args=[self._popen.stderr], daemon=True)
        self._logger.start()

    def _write(self, pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError), pipe:
            while data := self._outgoing.get():
                while data:
                    data = data[pipe.write(data) :]

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            data = pipe.read(_CHUNK)
            while not self._stopped.is_set():
                with contextlib.suppress(queue.Full):
                    self._incoming.put(data, timeout=0.05)
                    data = pipe.read(_CHUNK)  # at the end, b"" again and again

    def _log(self, pipe: IO[bytes]) -> None:
        with pipe:
            while data := pipe.read(_CHUNK):
                self.log.add(data)

    def send(self, data: bytes) -> bytes:
        if self._outgoing.qsize() > 1:
            return data
        self._outgoing.put(data)
        return b""

    def receive(self, patience: float) -> bytes | None:
        try:
            received = self._incoming.get(timeout=patience)
        except queue.Empty:
            return None
        if not self._has_answered:
            self._members()
            self._has_answered = True
        return received

    def catch_up_on_log(self) -> None:
        time.sleep(0.005)  # another thread reads it

    def _members(self) -> list[psutil.Process]:
        """On Windows, `python` in a virtual environment and `java` only launch the real program."""
        with contextlib.suppress(psutil.Error):
            self._family[1:] = self._family[0].children(recursive=True)
        return self._family

    def cpu(self) -> float:
        with contextlib.suppress(psutil.Error):
            # Listing them is slow, and a launcher has done its work by the first reply.
            is_alone = not self.launch.may_fork and self.launch.caps.processes == 1
            members = self._family if is_alone and self._has_answered else self._members()
            self._cpu = max(self._cpu, sum(sum(each.cpu_times()[:4]) for each in members))
        return self._cpu

    def asleep(self) -> bool:
        # These systems do not say reliably whether a process is waiting for a core.
        before, self._cpu_when_last_seen = self._cpu_when_last_seen, self.cpu()
        return before == self._cpu_when_last_seen

    def _measure(self) -> Reading:
        memory = threads = 0
        for member in self._members():
            with contextlib.suppress(psutil.Error):
                memory += member.memory_info().rss
                threads += member.num_threads()
        self._memory = max(self._memory, memory)
        return Reading(memory, threads, 0)

    def has_ended(self) -> bool:
        self.cpu()  # while it can still be read
        return self._popen.poll() is not None

    def hang_up(self) -> None:
        self._outgoing.put(None)

    def pause(self, paused: bool) -> None:
        for member in self._members():
            with contextlib.suppress(psutil.Error):
                (member.suspend if paused else member.resume)()

    def kill(self) -> None:
        for member in self._members():
            with contextlib.suppress(psutil.Error):
                member.kill()

    def _end(self) -> Ending:
        self.kill()
        self.hang_up()
        self._stopped.set()
        status = self._popen.wait()
        self._logger.join(0.2)  # for the last of its log
        return Ending(status, self._memory)
