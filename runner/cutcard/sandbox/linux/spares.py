"""Large folders that serve one seat after another, since a handout is slow to copy.

The kernel tells us of every write, even one through a mapping, which a file's times may not show.
If anything that was given has been touched, the whole folder goes. Otherwise which of its files
were new could carry a message to the next match.
"""

import os
import struct
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from cutcard.sandbox import folder as folders

from . import libc

_WRITES = 0x3CA  # IN_MODIFY, IN_CLOSE_WRITE, IN_MOVED_FROM, IN_MOVED_TO, IN_CREATE and IN_DELETE
_ATTRIBUTES = 0x4
_A_YEAR = 365 * 86_400


def lend(spares: list["Spare"], work: Path, source: str, may_chmod: bool) -> "Spare | None":
    """A copy of `source`, from the spare that is most like it. Closing puts it among them again."""
    wanted = folders.listing(source).items()
    spares.sort(key=lambda each: len(each.held.items() & wanted))
    if (spare := spares.pop() if spares else None) and not spare.tidy():
        spare.discard()
        spare = None
    try:
        spare = spare or Spare(work, spares)
        spare.refill(source, _WRITES | _ATTRIBUTES * may_chmod)
    except OSError:  # as when this user may watch no more folders
        if spare:
            spare.discard()
        return None
    return spare


class Spare(folders.Folder):
    def __init__(self, work: Path, spares: list["Spare"]) -> None:
        descriptor = libc.call("inotify_init1", os.O_NONBLOCK | os.O_CLOEXEC)
        self._events, self._spares = open(descriptor, "rb"), spares  # noqa: SIM115
        self.path = tempfile.mkdtemp(dir=work, prefix="seat-")
        self.held: folders.Listing = {}

    def refill(self, source: str, events: int) -> None:
        wanted = folders.listing(source)
        for name in sorted(dict(self.held.items() - wanted.items()), reverse=True):
            folders.clear(self.path, name)
        new = dict(wanted.items() - self.held.items())
        self.held, self.given = wanted, folders.copy(self.path, source, new)
        inner = ["", *(name for name, (_, identity) in wanted.items() if not identity)]
        for name in [*new, *inner]:  # Reading leaves no trace on a time that lies in the future.
            os.utime(f"{self.path}/{name}", (time.time() + _A_YEAR, time.time()))
        self._watched = {self._watch(name, events): name for name in inner}
        self._touched()  # by us
        # A folder may stay as large as it has ever been, which is no doing of this player's.
        self._sizes = self._measure(inner)
        self.given += sum(max(self._sizes[name] - wanted[name][0], 0) for name in inner[1:])

    def _measure(self, names: Iterable[str]) -> dict[str, int]:
        return {name: os.stat(f"{self.path}/{name}").st_size for name in names}

    def _watch(self, name: str, events: int) -> int:
        path = os.fsencode(f"{self.path}/{name}")
        return libc.call("inotify_add_watch", self._events.fileno(), path, events)

    def _touched(self) -> set[str]:
        """An event that names nothing, as when some were lost, is about its whole folder."""
        data, at, touched = b"".join(iter(self._events.read1, b"")), 0, set()
        while at < len(data):
            folder, length = struct.unpack_from("i8xI", data, at)
            at += 16 + length
            name = os.fsdecode(data[at - length : at].rstrip(b"\0"))
            touched.add(f"{self._watched.get(folder, '')}/{name}".strip("/"))
        return touched

    def tidy(self) -> bool:
        """Remove what its last player added. Gives whether it is then as it was given."""
        if not (touched := self._touched()).isdisjoint(["", *self.held]):
            return False
        for name in touched:
            folders.clear(self.path, name)
        has_leftovers = any(os.path.lexists(f"{self.path}/{name}") for name in touched)
        return not has_leftovers and self._measure(self._sizes) == self._sizes

    def is_unchanged(self) -> bool:
        return not self._events.peek()

    def close(self) -> None:
        self._spares.append(self)

    def discard(self) -> None:
        self._events.close()
        super().close()
