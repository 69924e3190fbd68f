"""Read a submission into memory, and undo what editors, mail programs and archivers did to it."""

import contextlib
import itertools
import posixpath
import re
from collections import deque
from collections.abc import Iterable, Sequence

from cutcard.core.text import one_line

from . import archives, files
from .files import (
    MOST_SOURCE_BYTES,
    Files,
    HoldsPlayer,
    Item,
    Submission,
    Unreadable,
    clean_path,
    too_large,
    too_many,
)
from .text import decode

_MOST_REPORTS = 50
_LANGUAGES = "py|java|c|h|cc|cpp|js|mjs|sh"
_SOURCE = re.compile(rf"\.({_LANGUAGES})$")
_MISNAMED = re.compile(rf"(\.(?:{_LANGUAGES}|class|jar))(?:\.txt|\1)*$", re.IGNORECASE)
_CODING_LINE = re.compile(r"\A((?:.*\n)?[ \t]*#.*?coding[:=][ \t]*)([-\w.]+)")
PAPERWORK = re.compile(r"(readme|licen[cs]e)(\.txt)?|\.git\w+|[^/]*\.(md|html)", re.IGNORECASE)


def unpack(
    items: Iterable[Item], into: Submission, password: str | None, holds_player: HoldsPlayer
) -> None:
    """Open archives until a player is found. Any that are left are that player's data."""
    budget = _Budget()
    _add(items, "", into, budget)
    for depth in itertools.count():
        repair_files(into)
        packed = [name for name in into.files if archives.SUFFIX.search(name)]
        if not packed or holds_player(into.files):
            for name in packed:
                wording = "left {file} unopened, since there is a player outside it"
                into.repaired("unopened", wording, file=name)
            break
        if depth == files.MOST_ARCHIVES_DEEP:
            raise Unreadable(f"its archives are nested more than {files.MOST_ARCHIVES_DEEP} deep")
        for name in packed:
            # Side by side, two archives could hold two versions of one file.
            folder = posixpath.dirname(name) if len(packed) == 1 else archives.SUFFIX.sub("", name)
            if depth:
                into.tidied("unpacked", "unpacked {file}, an archive inside another", file=name)
            _add(archives.list_archive(name, into.files.pop(name), password), folder, into, budget)
    if not into.files:
        raise Unreadable("it has no program in it" if into.repairs else "it is empty")
    if sum(map(len, into.files.values())) > files.MOST_BYTES:
        raise too_large()
    if clashes := into.files.keys() & {x for name in into.files for x in files.folders_of(name)}:
        raise Unreadable(f"{one_line(min(clashes))} is both a file and a folder")


class _Budget:
    """What one submission may still unpack, over all of its archives."""

    file_bytes = files.MOST_BYTES
    archive_bytes = files.MOST_ARCHIVE_BYTES
    opened = files.MOST_FILES
    listed = files.MOST_LISTED

    def read(self, item: Item, path: str) -> bytes:
        self.opened -= 1
        if self.opened < 0:
            raise too_many(files.MOST_FILES)
        if archives.SUFFIX.search(path):
            data = item.read(self.archive_bytes + 1)
            self.archive_bytes -= len(data)
        else:
            data = item.read(self.file_bytes + 1)
            self.file_bytes -= len(data)
        if self.file_bytes < 0 or self.archive_bytes < 0:
            raise too_large(files.MOST_BYTES if self.file_bytes < 0 else files.MOST_ARCHIVE_BYTES)
        return data


def _add(items: Iterable[Item], folder: str, into: Submission, budget: _Budget) -> None:
    listed = [(clean_path(item.name), item) for item in itertools.islice(items, budget.listed + 1)]
    budget.listed -= len(listed)
    if budget.listed < 0:
        raise too_many(files.MOST_LISTED)
    environments = {posixpath.dirname(p) for p, _ in listed if _marks_a_tools_folder(p, listed)}
    for inner, item in listed:
        path = clean_path(posixpath.join(folder, inner))  # the folder comes from a name too
        if litter := files.litter_in(inner, environments):
            into.tidied("left_out", "left out {file}", file=litter)
            continue
        if "\\" in item.name:
            into.tidied("backslashes", "read backslashes in paths as slashes")
        if item.is_link:
            raise Unreadable(f"{one_line(path)} is a link or a special file, not a plain file")
        if path.count("/") > files.MOST_FOLDERS_DEEP:
            raise Unreadable(f"its folders are nested more than {files.MOST_FOLDERS_DEEP} deep")
        data = budget.read(item, path)
        if into.files.setdefault(path, data) != data:
            raise Unreadable(f"it has two different files called {one_line(path)}")


def _marks_a_tools_folder(path: str, listed: list[tuple[str, Item]]) -> bool:
    """A virtual environment, or the results of practising."""
    folder, name = posixpath.split(path)
    if name == "results.sqlite":  # a student's own database may have that name
        return any(other.startswith(f"{folder}/snapshots/") for other, _ in listed)
    return bool(folder) and name == "pyvenv.cfg"


def reports_in(items: Iterable[Item], password: str | None) -> Files:
    """By their bare names. What cannot be read within the limits is passed over."""
    reports: Files = {}
    waiting = deque((0, item) for item in itertools.islice(items, files.MOST_LISTED))
    room = files.MOST_ARCHIVE_BYTES
    for _ in range(files.MOST_LISTED):
        if not waiting or room <= 0 or len(reports) == _MOST_REPORTS:
            break
        depth, item = waiting.popleft()
        with contextlib.suppress(Unreadable, OSError):
            path = clean_path(item.name)
            name = posixpath.basename(path)
            is_report = files.is_document(name) or (PAPERWORK.fullmatch(name) and name[0] != ".")
            is_archive = archives.SUFFIX.search(name) and not name.endswith(".jar")
            if item.is_link or any(map(files.is_litter, path.split("/"))):
                continue
            if is_report or (is_archive and depth < files.MOST_ARCHIVES_DEEP):
                data = item.read(room)
                room -= len(data)
                if is_report:
                    reports[name if name not in reports else f"{len(reports)}-{name}"] = data
                else:
                    inside = archives.list_archive(name, data, password)
                    waiting += [(depth + 1, each) for each in inside]
    return reports


def repair_files(submission: Submission) -> None:
    files = submission.files
    for name in list(files):
        proper = _MISNAMED.sub(lambda found: found[1].lower(), name)
        if proper not in files:
            submission.repaired("renamed", "renamed {file} to {to}", file=name, to=proper)
            files[proper] = files.pop(name)
            name = proper
        if _SOURCE.search(name) and len(files[name]) <= MOST_SOURCE_BYTES:
            files[name] = _as_utf8(name, files[name], submission)


def _as_utf8(name: str, data: bytes, submission: Submission) -> bytes:
    text, encoding = decode(data)
    declared = _CODING_LINE.match(text.removeprefix("\ufeff")) if name.endswith(".py") else None
    if declared and not encoding.lower().startswith("utf"):
        with contextlib.suppress(LookupError, ValueError):  # if it is wrong, the guess stands
            text, encoding = data.decode(declared[2]), declared[2]
    if encoding != "utf-8":
        wording = "converted {file} from {encoding} to UTF-8"
        submission.repaired("encoding", wording, file=name, encoding=encoding)
    elif text.startswith("\ufeff"):
        submission.tidied("byte_order_mark", "removed the byte-order mark from {file}", file=name)
    text = text.removeprefix("\ufeff")
    if "\r" in text:
        submission.tidied("line_endings", "converted the line endings of {file}", file=name)
        text = re.sub(r"\r+\n?", "\n", text)
    if declared:
        text = _CODING_LINE.sub(r"\1utf-8", text)
    return text.encode(errors="replace")


def remove_wrappers(submission: Submission, commands: Sequence[str]) -> None:
    """Move the files up out of folders that hold everything, unless something names the folder."""
    while True:
        files = submission.files
        tops = {name.partition("/")[0] for name in files if not PAPERWORK.fullmatch(name)}
        wrapper = min(tops, default="")
        if len(tops) != 1 or wrapper in files or _is_named(wrapper, files, commands):
            return
        submission.tidied("wrapper", "took the files out of the folder {folder}", folder=wrapper)
        submission.files = {name.partition("/")[2]: files[name] for name in files if "/" in name}
        for name in sorted(name for name in files if "/" not in name):
            submission.tidied("left_out", "left out {file}", file=name)


def _is_named(folder: str, files: Files, commands: Sequence[str]) -> bool:
    if any(word.removeprefix("./").startswith(f"{folder}/") for word in commands):
        return True
    if f"{folder}/{folder}.py" in files:
        return False
    package = re.compile(rb"(?:from|import) %b\b|from \.+\w* import" % re.escape(folder.encode()))
    direct = [name for name in files if name.endswith(".py") and name.count("/") == 1]
    return any(package.search(files[name]) for name in direct)
