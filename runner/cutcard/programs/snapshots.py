"""Submissions on disk, each under the hash of its content, and never changed once there."""

import contextlib
import hashlib
import shutil
import tempfile
import zlib
from pathlib import Path

from cutcard.cache import Cache
from cutcard.core.text import RunnerError

from .intake.files import Files, clean_path


def digest_of(files: Files) -> str:
    total = hashlib.sha256()
    for name in sorted(files):
        total.update(name.encode() + b"\0" + hashlib.sha256(files[name]).digest())
    return total.hexdigest()[:32]


def read_tree(folder: Path) -> Files:
    paths = filter(Path.is_file, folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def intact(snapshot: Path, digest: str) -> Files | None:
    """The files, unless they are missing or have been damaged."""
    files = read_tree(snapshot) if digest.isalnum() else {}  # a store could name any folder
    return files if digest_of(files) == digest else None


class Snapshots:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.cache = Cache(folder / "cache")  # for what is worked out from them
        self._by_content = folder / "files"
        folder.mkdir(mode=0o700, exist_ok=True)

    def get(self, digest: str) -> Files | None:
        return intact(self.folder / digest, digest)

    def add(self, files: Files) -> str:
        digest = digest_of(files)
        final = self.folder / digest
        if final.exists():
            if self.get(digest) is not None:
                return digest
            shutil.rmtree(final)
        try:
            with tempfile.TemporaryDirectory(dir=self.folder) as drafts:
                (draft := Path(drafts, digest)).mkdir()
                self._by_content.mkdir(exist_ok=True)
                for name, data in files.items():
                    clean_path(name)  # the last check before a student's name reaches the disk
                    self._write(draft / name, data)
                draft.rename(final)
        except OSError as error:
            if not final.is_dir():  # otherwise another thread stored the same files first
                raise RunnerError(f"could not write {final}: {error.strerror}") from error
        return digest

    def _write(self, path: Path, data: bytes) -> None:
        """Every player has the handout, so equal files are stored once if the disk has links."""
        twin = self._by_content / f"{len(data)}-{zlib.crc32(data)}"
        path.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(OSError):
            path.hardlink_to(twin)  # first, since another thread may replace the twin
            if path.read_bytes() == data:
                return
            twin.unlink()
        path.unlink(missing_ok=True)  # a false twin, or a name that this system takes for it
        path.write_bytes(data)
        with contextlib.suppress(OSError):
            twin.hardlink_to(path)
