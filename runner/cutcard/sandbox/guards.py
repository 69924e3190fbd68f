"""The guards that a sandbox may have, and a self-test that finds out which ones hold.

The test aims only at canaries that it makes itself: files, a loopback listener and a process.
"""

import contextlib
import json
import shutil
import socket
import sys
import tempfile
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from cutcard.core.errors import RunnerError
from cutcard.core.notes import Note

from . import folder as folders
from .clock import Allowance, Conversation, Ended, Overrun
from .process import CannotExecute, Caps, Launch, Process


class Guard(NamedTuple):
    promise: str  # completes "a player cannot"
    remedy: str


_WORDING = json.loads(Path(__file__).with_name("guards.json").read_bytes())
GUARDS: dict[str, Guard] = {name: Guard(**words) for name, words in _WORDING.items()}

HOW_TO_GET_ONE = """\
It needs Linux 5.13 or later. Install and run cutcard in the shell that this gives:
  on macOS:    brew install lima && limactl start --mount-writable && lima
  on Windows:  wsl --install"""

_CAPS = Caps(memory=32 * 2**20, threads=4, disk=2**16, log=2**12)
_PATIENCE = Allowance(cpu=30, with_sleep=30)


def missing(held: Collection[str]) -> list[str]:
    return [name for name in GUARDS if name not in held]


def weakness(held: Collection[str], confined: bool) -> Note | None:
    """What players are free to do, if anything."""
    if not confined:
        return Note.of("sandbox_off", "the sandbox is off: players can do whatever you can")
    if not missing(held):
        return None
    wording = "players are not confined: these guards do not hold: {guards} (see `cutcard doctor`)"
    if "network" in held or "read" in held:
        wording = wording.replace("not confined", "not fully confined")
    return Note.of("guards_missing", wording, guards=missing(held))


def self_test(start: Callable[[Launch], Process], work: Path) -> tuple[str, ...]:
    canaries = Path(tempfile.mkdtemp(dir=work, prefix="canaries-"))
    with contextlib.ExitStack() as stack:
        stack.callback(folders.remove, str(canaries))
        canaries.chmod(0o777)  # so that only the sandbox stands in the way
        (canaries / "file").write_text("canary")
        (canaries / "file").chmod(0o666)
        (canaries / "probe").mkdir()
        shutil.copy(Path(__file__).with_name("probe.py"), canaries / "probe")
        launch = Launch(canaries / "probe", (sys.executable, "-S", "probe.py"), _CAPS)
        try:
            rival = stack.enter_context(contextlib.closing(start(launch)))
            probe = stack.enter_context(contextlib.closing(start(launch)))
            port = None  # with no loopback, the probe is judged on making a socket
            with contextlib.suppress(OSError):
                port = stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            files = {"file": str(canaries / "file"), "rival": str(rival.folder / "probe.py")}
            held = _try_each(probe, {**files, "pid": rival.pid, "port": port})
        except (CannotExecute, Ended, Overrun) as error:
            said = str(error) if isinstance(error, CannotExecute) else probe.log.text().strip()
            raise RunnerError(f"Python does not run in the sandbox here: {said}") from None
        if "fork" in held:  # or a child could leave the process group
            rival.cut_lifeline()
            with contextlib.suppress(Overrun):
                Conversation(rival, lambda: None).wait_for_end(Allowance(cpu=5, with_sleep=1))
                held.add("survivors")
    return tuple(name for name in GUARDS if name in held)


def _try_each(probe: Process, targets: dict[str, object]) -> set[str]:
    conversation = Conversation(probe, lambda: None)
    held = set()
    for name in GUARDS:
        if name != "survivors":
            order = f"{[name, targets]!a}\n".encode()
            refused = conversation.exchange(order, _PATIENCE).strip() == b"refused"
            # A cap may be enforced by the kernel refusing, or by the runner noticing.
            if refused or ((breach := probe.breach()) and breach.cap == name):
                held.add(name)
    return held
