"""Undo what editors, mail programs and archivers do to source files."""

import contextlib
import re
from collections.abc import Sequence

from .files import MOST_SOURCE_BYTES, Files, Submission
from .text import decode

_LANGUAGES = "py|java|c|h|cc|cpp|js|mjs|sh"
_SOURCE = re.compile(rf"\.({_LANGUAGES})$")
_MISNAMED = re.compile(rf"(\.(?:{_LANGUAGES}|class|jar))(?:\.txt|\1)*$", re.IGNORECASE)
_CODING_LINE = re.compile(r"\A((?:.*\n)?[ \t]*#.*?coding[:=][ \t]*)([-\w.]+)")
PAPERWORK = re.compile(r"(readme|licen[cs]e)(\.txt)?|\.git\w+|[^/]*\.(md|html)", re.IGNORECASE)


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
