"""Whether the temporary folder has the room that players are promised."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from cutcard.core.errors import DiskFull
from cutcard.core.text import size

_SPARE_BYTES = 2**20
_SPARE_FILES = 100
_TRIAL_BYTES = 2**16
_ELSEWHERE = "Make room, or set TMPDIR to another folder"


def check_room(work: Path, allowed: int) -> None:
    """`work` is in the temporary folder, and one player may write `allowed` bytes there."""
    where = f"the disk that holds the temporary folder, {work.parent},"
    free = shutil.disk_usage(work).free
    if free < _SPARE_BYTES:
        raise DiskFull(f"{where} is full. {_ELSEWHERE}")
    if free < allowed + _SPARE_BYTES:
        raise DiskFull(
            f"{where} has too little room: it has {size(free)} free, "
            f"and a player or its build may write {size(allowed)} (`limits.disk`). {_ELSEWHERE}"
        )
    if sys.platform != "win32":
        facts = os.statvfs(work)
        if facts.f_files and facts.f_favail < _SPARE_FILES:  # some file systems keep no count
            raise DiskFull(f"{where} has no room for more files. {_ELSEWHERE}")


def check_writing(work: Path) -> None:
    """A quota does not show in the free space, so it is found only by trying."""
    try:
        with tempfile.TemporaryFile(dir=work) as file:
            file.write(bytes(_TRIAL_BYTES))
    except OSError as error:
        raise DiskFull(
            f"cannot write in the temporary folder, {work.parent}: {error.strerror}. {_ELSEWHERE}"
        ) from None
