"""Name what went wrong in a player's process, so that a student can act on it.

`doing` is what the player had been asked, as the facts of a fault.
"""

import signal

from cutcard.core.faults import FaultKind, PlayerError, Reason
from cutcard.core.text import duration, printable, size, worded
from cutcard.sandbox.process import OPEN_FILES, Breach

from .protocol import Raised
from .spec import Limits, Program

Doing = dict[str, str]
STARTING: Doing = {"method": "start-up"}
HEARING: Doing = {"method": "the handling of events"}

CHOOSE_ONE = ". Keep one, or name it with `player:` in the league file"
_LAST_LINES = 12


def for_failure(program: Program) -> PlayerError:
    """A submission that never became a program."""
    assert program.failure is not None
    text, _, quote = program.failure.removesuffix(program.advice).partition("\n")
    facts = {"text": text, "quote": quote, "advice": program.advice}
    return PlayerError(FaultKind.LOAD, program.reason, **facts)


def for_error(error: Raised, doing: Doing, limits: Limits, confined: bool) -> PlayerError:
    starting = doing is STARTING
    message, _, more = error.message.partition("\n")
    if starting and message and error.about == "no_player":
        return PlayerError(FaultKind.LOAD, Reason.NO_PLAYER, text=message)
    if starting and message and error.about == "several_players":
        return PlayerError(FaultKind.LOAD, Reason.SEVERAL_PLAYERS, text=message, advice=CHOOSE_ONE)

    kind, note = FaultKind.LOAD if starting else FaultKind.EXCEPTION, ""
    if error.about == "import":
        facts = {"text": message, "module": message.partition(" ")[0][:100]}
        return PlayerError(kind, Reason.FORBIDDEN_IMPORT, **facts, quote=error.traceback)
    if error.about == "exit" and not starting:
        kind = FaultKind.EXIT
    elif error.about == "debugger":
        note = worded("debugger")
    elif confined and error.about in ("memory", "threads", "processes", "disk", "files"):
        kind, note = FaultKind.RESOURCE, _note_on(error.about, limits)
    elif confined and error.about in ("refused", "io"):
        note = _note_on(error.about, limits)

    if error.method and error.method != doing["method"]:
        doing = {"method": error.method}  # a notification, or a step of start-up
    elif starting:
        doing = {"method": "loading the player"}
    summary = f"{error.type}: {message}" if message else error.type
    quote = "\n".join(filter(None, [more, error.traceback]))
    facts = doing | {"type": error.type, "error": summary, "quote": quote, "note": note}
    return PlayerError(kind, Reason.RAISED, **facts)


def for_ending(status: int, log: str, doing: Doing, limits: Limits, confined: bool) -> PlayerError:
    last_words = "\n".join(line[:200] for line in log.strip().splitlines()[-_LAST_LINES:])
    ending = {"how": describe_status(status), "signal": str(-status) if status < 0 else ""}
    # Only the player's own words could say whether the sandbox had a hand in it.
    note = _note_on("io", limits) if confined and status else ""
    facts = doing | ending | {"quote": printable(last_words), "note": note}
    return PlayerError(FaultKind.EXIT, Reason.ENDED, **facts)


def _note_on(about: str, limits: Limits) -> str:
    sizes = {"memory": size(limits.memory), "disk": size(limits.disk)}
    processes = "one process" if limits.processes == 1 else f"{limits.processes} processes"
    return worded(about, **vars(limits) | sizes, files=OPEN_FILES, in_words=processes)


def describe_status(status: int) -> str:
    if status >= 0:
        return f"ended with status {status}"
    name = next((each.name for each in signal.Signals if each == -status), f"signal {-status}")
    return "closed its stdout or was killed" if name == "SIGKILL" else f"was ended by {name}"


def for_breach(breach: Breach) -> PlayerError:
    return PlayerError(FaultKind.RESOURCE, Reason.OVER_CAP, cap=breach.cap, text=breach.words)


def for_overrun(doing: Doing, cpu: float, limit: float, with_sleep: float) -> PlayerError:
    if cpu > limit:
        note = "" if doing is STARTING else worded("stop_early")
        facts = {"limit": duration(limit), "note": note}
        return PlayerError(FaultKind.TIMEOUT, Reason.CPU_TIME, **doing, **facts)
    return PlayerError(FaultKind.TIMEOUT, Reason.ASLEEP, **doing, limit=duration(with_sleep))


def for_match_total(doing: Doing, limits: Limits) -> PlayerError:
    return PlayerError(FaultKind.TIMEOUT, Reason.MATCH_TIME, **doing, limit=duration(limits.match))
