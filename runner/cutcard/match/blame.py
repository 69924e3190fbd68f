"""Name and word what went wrong in a player's process, so that a student can act on it."""

from __future__ import annotations

import re
import signal

from cutcard.core.errors import FaultKind, PlayerError
from cutcard.core.text import duration, printable, size
from cutcard.sandbox.process import OPEN_FILES

from .protocol import Raised
from .spec import Limits

_OUT_OF_MEMORY = re.compile(
    r"MemoryError|Cannot allocate memory|out of memory|bad_alloc|failed to map segment"
)
_OUT_OF_THREADS = re.compile(r"can't start new thread|unable to create native thread")
_OUT_OF_DISK = re.compile(r"File too large|EFBIG|SIGXFSZ")
_OUT_OF_FILES = re.compile(r"Too many open files")
_REFUSED = re.compile(
    r"Permission denied|Operation not permitted|Function not implemented|EACCES|EPERM|ENOSYS"
    r"|AccessDenied|gaierror|name resolution|UnknownHost|EAI_AGAIN"
)
_SANDBOX_NOTE = (
    "The sandbox refused this. A player may read its own files and write in its own folder; "
    "it may not use other files, the network or other processes."
)


def for_error(error: Raised, doing: str, limits: Limits, confined: bool) -> PlayerError:
    """`doing` is the question with its view, or "" at start-up."""
    summary = f"{error.type}: {error.message}".removesuffix(": ")
    if error.type == "LoadError":
        return PlayerError(FaultKind.LOAD, error.message)
    if error.method and not doing.startswith(error.method):
        doing_now = error.method  # a notification, or a step of start-up
    else:
        doing_now = doing or "loading the player"
    kind = FaultKind.EXCEPTION if doing else FaultKind.LOAD
    if doing and error.type == "SystemExit":
        kind = FaultKind.EXIT
    return _with_cause(
        kind, f"{doing_now} raised {summary}", summary, error.traceback, limits, confined
    )


def for_ending(status: int, log: str, doing: str, limits: Limits, confined: bool) -> PlayerError:
    how = describe_status(status)
    last_words = "\n".join(f"  {line[:200]}" for line in log.strip().splitlines()[-12:])
    return _with_cause(
        FaultKind.EXIT,
        f"the process {how} during {doing.removesuffix(',') or 'start-up'}",
        f"{how}\n{last_words}",
        f"Its log ends:\n{printable(last_words)}" if last_words else "",
        limits,
        confined,
    )


def describe_status(status: int) -> str:
    if status >= 0:
        return f"ended with status {status}"
    name = next((each.name for each in signal.Signals if each == -status), f"signal {-status}")
    return "closed its stdout or was killed" if name == "SIGKILL" else f"was ended by {name}"


def _with_cause(
    kind: FaultKind, headline: str, evidence: str, more: str, limits: Limits, confined: bool
) -> PlayerError:
    """Recognise the sandbox's hand in an error, which the player sees only as an errno."""
    note = ""
    if confined:
        for pattern, limit in [
            (
                _OUT_OF_THREADS,
                f"The limits are {limits.threads} threads and {size(limits.memory)}.",
            ),
            (_OUT_OF_MEMORY, f"The memory limit is {size(limits.memory)}."),
            (_OUT_OF_DISK, f"The disk limit is {size(limits.disk)}."),
            (_OUT_OF_FILES, f"The limit is {OPEN_FILES} open files."),
        ]:
            if pattern.search(evidence):
                kind, note = FaultKind.RESOURCE, limit
                break
        else:
            note = refusal_note(evidence)
    return PlayerError(kind, "\n".join(filter(None, [headline, more, note])))


def refusal_note(evidence: str) -> str:
    return _SANDBOX_NOTE if _REFUSED.search(evidence) else ""


def for_overrun(doing: str, cpu: float, limit: float, with_sleep: float) -> PlayerError:
    what = doing or "start-up"
    if cpu > limit:
        detail = f"{what} used more than its {duration(limit)} of CPU time"
    else:
        detail = (
            f"{what} gave no reply within {duration(with_sleep)}: the player was asleep, "
            "waiting for something, or had not flushed its output"
        )
    return PlayerError(FaultKind.TIMEOUT, detail)


def for_match_total(doing: str, limits: Limits) -> PlayerError:
    return PlayerError(
        FaultKind.TIMEOUT,
        f"{doing} took the player past its total of {duration(limits.match)} for the match",
    )
