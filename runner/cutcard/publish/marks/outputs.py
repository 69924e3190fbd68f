"""The files that grading writes, which are replaced together or not at all.

A folder that has them all appears in one step, and that commits them. If we are killed while
moving them into place, the next command finishes the move.
"""

import os
import shutil
from collections.abc import Mapping
from datetime import datetime
from itertools import count
from pathlib import Path

from cutcard.core.errors import ConfigError, RunnerError
from cutcard.files import staged
from cutcard.programs.intake.files import Files
from cutcard.programs.snapshots import read_tree
from cutcard.store.folder import MARKS

GRADES_JSON, GRADES_CSV, MARKS_PAGE = MARKS, "grades.csv", "marks.html"
GRADEBOOK, FEEDBACK_ZIP, FEEDBACK = "gradebook.csv", "feedback.zip", "feedback"
NAMES = (GRADES_JSON, GRADES_CSV, MARKS_PAGE, GRADEBOOK, FEEDBACK_ZIP, FEEDBACK)
HISTORY, PREVIOUS = "history", "previous"  # the second is a copy of the latest in the first
_COMMITTED = ".marks-ready"


def check_folder(folder: Path) -> None:
    """Refuse a folder in which our outputs' names belong to somebody else's files."""
    if not (folder / GRADES_JSON).exists() and not (folder / _COMMITTED).exists():
        for name in (*NAMES, HISTORY, PREVIOUS):
            if (folder / name).exists():
                raise ConfigError(f"grading would replace {folder / name}; give another --out")


def publish(folder: Path, files: Mapping[str, bytes]) -> None:
    try:
        old = _existing(folder)
        if old and old != files:  # the teacher may have edited them, or need them for an appeal
            files = {**files, **_to_keep(folder, old)}
        contents = " ".join({name.partition("/")[0] for name in files}).encode()
        with staged(folder) as draft:
            draft.remove()  # only what a killed grading left
            for name, data in {**files, "contents": contents}.items():
                draft.write(f"{_COMMITTED}/{name}", data, sync=True)
    except (OSError, RunnerError) as error:
        raise RunnerError(f"could not write the marks, so the old ones stand: {error}") from None

    try:
        finish(folder)
    except KeyboardInterrupt:
        finish(folder)
        raise


def gradings_in(folder: Path) -> list[Path]:
    """The folders that hold a grading, the latest first."""
    return [folder, folder / PREVIOUS, *sorted(folder.glob(f"{HISTORY}/*/"), reverse=True)]


def _to_keep(folder: Path, old: Files) -> Files:
    kept = {PREVIOUS: old}
    gradings = {folder: old}
    if not (folder / HISTORY).exists() and (before := read_tree(folder / PREVIOUS)):
        gradings[folder / PREVIOUS] = before  # version 1 kept only that one
    for place, files in gradings.items():
        made = datetime.fromtimestamp((place / min(files)).stat().st_mtime)
        names = (f"{HISTORY}/{made:%Y-%m-%d-%H%M%S}" + f"-{n}" * (n > 1) for n in count(1))
        kept[next(x for x in names if x not in kept and not (folder / x).exists())] = files
    return {f"{place}/{name}": data for place in kept for name, data in kept[place].items()}


def _existing(folder: Path) -> dict[str, bytes]:
    files = {name: (folder / name).read_bytes() for name in NAMES if (folder / name).is_file()}
    return files | {f"{FEEDBACK}/{n}": data for n, data in read_tree(folder / FEEDBACK).items()}


def finish(folder: Path) -> None:
    """Move committed files into place, if there are any."""
    ready = folder / _COMMITTED
    if (ready / "contents").exists():
        fresh = (ready / "contents").read_text().split()
        for each in list(ready.glob(f"{HISTORY}/*")):
            (folder / HISTORY).mkdir(exist_ok=True)
            each.rename(folder / HISTORY / each.name)
        for name in (PREVIOUS, *reversed(NAMES)):
            stale = name in NAMES and name not in fresh
            is_new = (ready / name).exists()
            if (folder / name).exists() and (stale or (is_new and (folder / name).is_dir())):
                (folder / name).rename(ready / f"old-{name}")
            if is_new:
                os.replace(ready / name, folder / name)
    shutil.rmtree(ready, ignore_errors=True)
