"""Submissions on disk, each under the hash of its content, and never changed once there."""

import hashlib
import shutil
from pathlib import Path

from cutcard.cache import Cache
from cutcard.core.text import RunnerError
from cutcard.files import write_all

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
        for name in files:
            clean_path(name)  # the last check before a student's name reaches the disk
        try:
            write_all(self.folder, {f"{digest}/{name}": data for name, data in files.items()})
        except RunnerError:
            if not final.is_dir():  # otherwise another thread stored the same files first
                raise
        final.mkdir(exist_ok=True)  # if there are no files
        return digest
