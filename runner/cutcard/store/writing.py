"""Write files so that a full disk leaves none of them half written, and the error names one."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path

from cutcard.core.errors import RunnerError


def write_whole(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Afterwards the file holds all of `data`, or is as it was."""
    draft = path.with_name(f".unfinished-{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
        os.replace(draft, path)
    except OSError as error:
        raise RunnerError(f"could not write {path}: {error.strerror}") from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def write_all(folder: Path, files: Mapping[str, bytes]) -> None:
    """If one cannot be written, the files and folders that were added are taken away again."""
    paths = {folder / name: data for name, data in files.items()}
    added = {each for path in paths for each in (path, *path.parents) if not each.exists()}
    try:
        for path, data in paths.items():
            write_whole(path, data)
    except BaseException:
        for path in sorted(added, reverse=True):
            with contextlib.suppress(OSError):
                path.rmdir() if path.is_dir() else path.unlink()
        raise
