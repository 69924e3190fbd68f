"""The documents in a submission, which are left out of the player but wanted by its markers."""

from __future__ import annotations

import contextlib
import itertools
import posixpath
from collections import deque
from collections.abc import Iterable

from . import archives
from .files import (
    MOST_ARCHIVE_BYTES,
    MOST_ARCHIVES_DEEP,
    MOST_LISTED,
    Files,
    Item,
    Unreadable,
    clean_path,
    is_document,
    is_litter,
)
from .tidy import PAPERWORK

_MOST_REPORTS = 50


def reports_in(items: Iterable[Item], password: str | None) -> Files:
    """By their bare names. What cannot be read within the limits is passed over."""
    reports: Files = {}
    waiting = deque((0, item) for item in itertools.islice(items, MOST_LISTED))
    room = MOST_ARCHIVE_BYTES
    for _ in range(MOST_LISTED):
        if not waiting or room <= 0 or len(reports) == _MOST_REPORTS:
            break
        depth, item = waiting.popleft()
        with contextlib.suppress(Unreadable, OSError):
            path = clean_path(item.name)
            name = posixpath.basename(path)
            is_report = is_document(name) or (PAPERWORK.fullmatch(name) and name[0] != ".")
            is_archive = archives.SUFFIX.search(name) and not name.endswith(".jar")
            if item.is_link or any(map(is_litter, path.split("/"))):
                continue
            if is_report or (is_archive and depth < MOST_ARCHIVES_DEEP):
                data = item.read(room)
                room -= len(data)
                if is_report:
                    reports[name if name not in reports else f"{len(reports)}-{name}"] = data
                else:
                    waiting += [
                        (depth + 1, each) for each in archives.list_archive(name, data, password)
                    ]
    return reports
