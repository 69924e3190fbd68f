"""The time that players read, which stands still while they wait for a core.

It is the CPU time and the sleep that have been charged in their match. The seats and the engine
all go by it, so a deadline that one sends means the same to another. Each finds it on a *dial*,
which is a small file. `sdk/_own_clock.py` and `sdk/native/` do the reading.
"""

import contextlib
import os
import re
import struct
import subprocess
import tempfile
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from cutcard.cache import users_cache

from . import environment
from . import folder as folders
from .readable import PACKAGE

_NATIVE = Path(PACKAGE, "sdk", "native")
_DIAL, _LIBRARY = ".cutcard/clock", ".cutcard/lib/libcutcard.so"
_WORTH_TELLING = 0.001
_NO_WAIT = 0.05  # since the system counts idle time in steps
_READS_A_CLOCK = re.compile(  # A jar is compressed, and might.
    rb"nanoTime|TimeMillis|TimeUnit|java/time|Calendar|Timer|Date|sleep|gettime|chrono|\btime\b"
    rb"|hrtime|performance|SECONDS|^PK"
)
ROOM = 64 * 1024  # that both take in a folder, at most


class MatchClock:
    def __init__(self) -> None:
        self.now = self._told = time.monotonic()
        self.epoch = time.time() - self.now
        self.dials: set[int] = set()

    def advance(self, seconds: float) -> None:
        self.now += seconds
        if self.now - self._told > _WORTH_TELLING:
            self._told = self.now
            for dial in self.dials:  # which is not mapped, since a player could cut it short
                os.pwrite(dial, struct.pack("d", self.now), 0)


class OwnClock:
    """That of one seat, or of an engine. It may serve one process after another."""

    def __init__(self, match: MatchClock) -> None:
        self.match = match
        self.is_taken: bool | None = None  # settled by its first reply, before it can be losing
        self._dial: int | None = None
        self._waited = 0.0
        self._others: float | None = None  # at the last look, if that found the clock unused

    @contextlib.contextmanager
    def given(self, folder: Path, runs_programs: bool) -> Iterator[dict[str, str]]:
        """For as long as a process lasts. It needs these variables in its environment."""
        home, name, variables = folder.parent, f"{folder.name}.clock", {}
        if runs_programs:  # which open the dial only once they are confined
            home, name, variables = folder, _DIAL, _preloading(folder)
        folders.put(str(home), name, struct.pack("5d", self.match.now, self.match.epoch, 0, 0, 0))
        with open(str(home / name), "r+b", buffering=0) as file:
            self._dial = file.fileno()
            self.match.dials.add(self._dial)
            try:
                yield variables | {"CUTCARD_CLOCK": file.name}
            finally:
                self.match.dials.remove(self._dial)
                self._dial = None

    def is_in_use(self) -> bool:
        """Where there are no dials, as on macOS, there is nothing to learn."""
        return self._dial is None or any(os.pread(self._dial, 8, 16))

    def look(self, cpu: float, is_first: bool) -> None:
        """Add up what other work had of its core between looks.

        Its own threads, processes and naps cannot add to that, so it cannot earn itself a hold.
        """
        before, self._others = None if is_first else self._others, None
        if not self.is_taken and not self.is_in_use():
            self._others = time.monotonic() - _idle_time() - time.thread_time() - cpu
            self._waited += 0 if before is None else self._others - before

    def kept_waiting(self, used: float, files: Path) -> float:
        """The seconds for which a program was, if that may have changed how it played."""
        if self.is_taken or self._others is None or self._waited < _NO_WAIT + used / 10:
            return 0.0
        theirs = (x for x in files.rglob("*") if x.is_file() and x.name != "host.jar")
        return self._waited * any(_READS_A_CLOCK.search(each.read_bytes()) for each in theirs)


def _preloading(folder: Path) -> dict[str, str]:
    if not library():
        return environment.START_UP
    folders.put(str(folder), _LIBRARY, library())
    where, name = os.path.split(folder / _LIBRARY)  # since LD_PRELOAD cannot hold a space
    paths = filter(None, [where, environment.common().get("LD_LIBRARY_PATH")])
    return {"LD_PRELOAD": name, "LD_LIBRARY_PATH": os.pathsep.join(paths)}


def _idle_time() -> float:
    cores = {f"cpu{core}" for core in os.sched_getaffinity(0)}
    rows = map(str.split, Path("/proc/stat").read_text().splitlines())
    ticks = sum(int(row[4]) + int(row[5]) for row in rows if row[0] in cores)
    return ticks / os.sysconf("SC_CLK_TCK")


@cache
def library() -> bytes:
    """Empty if this machine cannot compile it."""

    def build() -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            files = map(str, _NATIVE.glob("*.c"))
            command = ["cc", "-O2", "-shared", "-fPIC", "-s", "-o", "built", *files, "-ldl"]
            subprocess.run(command, cwd=folder, capture_output=True, check=True)
            return Path(folder, "built").read_bytes()

    sources = [path.read_bytes() for path in sorted(_NATIVE.glob("*.[ch]"))]
    try:  # Machines of different kinds may share a home folder.
        return users_cache().memo(["clock", os.uname().nodename], build, sources)
    except (OSError, subprocess.CalledProcessError):
        return b""
