"""The guards that a sandbox may have, and what to say of those that do not hold."""

import json
import os
import sys
from collections.abc import Collection, Iterator
from errno import EOPNOTSUPP
from pathlib import Path

from cutcard.core.text import Note, worded

# Each has a `promise`, which completes "a player cannot".
ALL_GUARDS = json.loads(Path(__file__).with_name("guards.json").read_bytes())
# Every run needs these. Without the other, only an engine that listens is refused.
GUARDS = {name: guard for name, guard in ALL_GUARDS.items() if name != "connection"}
_GVISOR = "#1 SMP Sun Jan 10 15:06:54 PST 2016"  # what it always gives as the kernel's version
_SETTINGS = Path("/proc/sys")
# Each setting's value that forbids namespaces, and one that allows them.
_SWITCHES = {f"user.max_{kind}_namespaces": (0, 15000) for kind in ("user", "mnt", "pid", "net")}
_SWITCHES["kernel.unprivileged_userns_clone"] = (0, 1)


def missing(held: Collection[str]) -> list[str]:
    return [name for name in GUARDS if name not in held]


def weakness(held: Collection[str], confined: bool) -> Note | None:
    """What players are free to do, if anything."""
    if not confined:
        return Note.of("sandbox_off")
    if not missing(held):
        return None
    wording = "players are not confined: these guards do not hold: {guards} (see `cutcard doctor`)"
    if "network" in held or "read" in held:
        wording = wording.replace("not confined", "not fully confined")
    return Note.of("guards_missing", wording, guards=missing(held))


def advice(held: Collection[str]) -> Iterator[str]:
    """What this machine lacks for the other guards, and who can switch it on."""
    if mask := os.environ.get("CUTCARD_MASK"):
        yield worded("advice_mask", mask=mask)
    elif sys.platform != "linux":
        yield worded("advice_windows" if sys.platform == "win32" else "advice_macos")
    elif os.uname().version == _GVISOR:
        yield worded("advice_gvisor")
    elif "network" not in held:
        yield worded("advice_seccomp", processor=os.uname().machine)
    elif "read" in held:
        yield worded("advice_proc")
    else:
        from .linux import landlock  # only now, since `ctypes` is slow to load

        yield worded("advice_files", kernel=os.uname().release)
        changes = " ".join(f"{x}={on}" for x, (off, on) in _SWITCHES.items() if _is_set(x, off))
        yield worded("advice_sysctl" if changes else "advice_namespaces", changes=changes)
        is_off = landlock.abi() == -EOPNOTSUPP
        yield worded("advice_landlock_off" if is_off else "advice_no_landlock")


def _is_set(name: str, value: int) -> bool:
    path = _SETTINGS.joinpath(*name.split("."))
    return os.access(path, os.R_OK) and int(path.read_text()) == value
