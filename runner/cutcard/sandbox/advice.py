"""What this machine lacks for a whole sandbox, and who can switch it on."""

import os
import sys
from collections.abc import Collection, Iterator
from pathlib import Path

from cutcard.wording import worded

_GVISOR = "#1 SMP Sun Jan 10 15:06:54 PST 2016"  # what it always gives as the kernel's version
_SIGNS_OF_A_CONTAINER = ("/.dockerenv", "/run/.containerenv", "/.singularity.d")
_SETTINGS = Path("/proc/sys")
# Each setting's value that forbids namespaces, and one that allows them.
_SWITCHES = {f"user.max_{kind}_namespaces": (0, 15000) for kind in ("user", "mnt", "pid", "net")}
_SWITCHES["kernel.unprivileged_userns_clone"] = (0, 1)
_SWITCHES["kernel.apparmor_restrict_unprivileged_userns"] = (1, 0)


def advice(missing: Collection[str]) -> Iterator[str]:
    """`missing` names the guards that do not hold, of which there must be some."""
    if mask := os.environ.get("CUTCARD_MASK"):
        yield worded("advice_mask", mask=mask)
    elif sys.platform != "linux":
        yield worded("advice_windows" if sys.platform == "win32" else "advice_macos")
    elif os.uname().version == _GVISOR:
        yield worded("advice_gvisor")
    elif os.uname().release.endswith("-Microsoft"):
        yield worded("advice_wsl_1")
    elif "network" in missing:
        yield worded("advice_seccomp", processor=os.uname().machine)
    elif "read" in missing:
        yield from _for_files()
    else:
        yield worded("advice_proc")


def _for_files() -> Iterator[str]:
    from .linux import landlock  # only now, since `ctypes` is slow to load

    yield worded("advice_files", kernel=os.uname().release)
    if changes := [f"{name}={on}" for name, (off, on) in _SWITCHES.items() if _is_set(name, off)]:
        yield worded("advice_sysctl", changes=" ".join(changes))
    elif any(map(os.path.exists, _SIGNS_OF_A_CONTAINER)):
        yield worded("advice_container")
    else:
        yield worded("advice_namespaces")
    yield worded("advice_landlock_off" if landlock.is_switched_off() else "advice_no_landlock")


def _is_set(name: str, value: int) -> bool:
    path = _SETTINGS.joinpath(*name.split("."))
    return os.access(path, os.R_OK) and int(path.read_text()) == value
