"""Describe a player's exception in terms of its own files."""

import errno
import os
import sys
import traceback
from importlib.machinery import EXTENSION_SUFFIXES

from ._imports import ForbiddenImport
from ._loader import LoadError
from ._values import AnswerError

_FRAMES_KEPT = 12
_TEXT_KEPT = 2000
_ERRNOS = {errno.ENOMEM: "memory", errno.EFBIG: "disk", errno.EMFILE: "files"}
_ERRNOS |= dict.fromkeys((errno.EACCES, errno.EPERM, errno.ENOSYS), "refused")
_STARTERS = {"fork", "fork_exec", "_fork_exec", "posix_spawn"}  # the calls that start a process
_KINDS = {ForbiddenImport: "import", AnswerError: "answer", SystemExit: "exit"}


class BreakpointError(BaseException):
    """Not an Exception, which the player might catch and ignore."""


def refuse_breakpoint(*_: object, **__: object) -> None:
    raise BreakpointError


def describe(error: BaseException, folder: str) -> dict[str, str]:
    """The protocol's `error` object, with only the frames that lie in `folder`."""
    prefix = folder + os.sep
    stack = traceback.extract_tb(error.__traceback__)
    frames = [frame for frame in stack if frame.filename.startswith(prefix)]
    lines = traceback.format_list(frames[-_FRAMES_KEPT:])
    if isinstance(error, SyntaxError):  # its place is in the error, not in a frame
        lines += traceback.format_exception_only(error)[:-1]
    try:
        message = str(error)
    except Exception:
        message = "(its __str__ failed)"
    return {
        "type": type(error).__name__,
        "classes": " ".join(each.__name__ for each in type(error).__mro__)[:_TEXT_KEPT],
        "message": message.replace(prefix, "")[:_TEXT_KEPT],
        "traceback": "".join(line[:_TEXT_KEPT] for line in lines).replace(prefix, ""),
        "about": _about(error, prefix),
    }


def _about(error: BaseException, prefix: str) -> str:
    """Whether the error, or one that led to it, is the doing of a limit or of the loader."""
    if isinstance(error, LoadError):
        return "several_players" if error.several else "no_player"
    for kind, about in _KINDS.items():
        if isinstance(error, kind):
            return about
    if isinstance(error, BreakpointError) or type(error).__module__ == "bdb":
        return "debugger"
    link: BaseException | None = error
    for _ in range(_FRAMES_KEPT):
        if link is None:
            break
        if limit := _limit_behind(link, prefix):
            return limit
        # An error that was handled, and only preceded this one, is not its cause.
        wrapped = [each for each in link.args if isinstance(each, BaseException)]
        link = link.__cause__ or next(iter(wrapped), None)
    return ""


def _limit_behind(error: BaseException, prefix: str) -> str:
    if isinstance(error, MemoryError):
        return "memory"
    last = [frame for frame, _ in traceback.walk_tb(error.__traceback__)][-1:]
    if isinstance(error, OSError):
        if error.errno == errno.EPERM and last and _STARTERS.intersection(last[0].f_code.co_names):
            return "processes"
        is_lookup = type(error).__name__ == "gaierror"  # without the cost of importing `socket`
        return "refused" if is_lookup else _ERRNOS.get(error.errno or 0, "")
    if isinstance(error, ImportError) and error.path and not error.path.startswith(prefix):
        # An installed library that is there, but for which there was no room.
        unmapped = error.path.endswith(tuple(EXTENSION_SUFFIXES)) and error.name not in sys.modules
        return "memory" if unmapped else ""
    if isinstance(error, RuntimeError):
        threading = sys.modules.get("threading")  # importing it here would slow every fork
        if last and threading and last[0].f_code is threading.Thread.start.__code__:
            return "" if last[0].f_locals["self"].ident else "threads"  # or it was started twice
    return ""
