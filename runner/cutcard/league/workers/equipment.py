"""What a machine has for players to use.

A player that fails for want of something looks just like one with a fault of its own. So a
match goes only to a machine that would treat its players as the runner's would.
"""

from __future__ import annotations

import contextlib
import os
import pkgutil
import platform
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cutcard.match.commands import is_own_file
from cutcard.match.spec import MatchSpec
from cutcard.sandbox import readable
from cutcard.sandbox.imports import modules_of


@dataclass(frozen=True)
class Equipment:
    python: str  # such as 3.11
    modules: frozenset[str]  # the top-level ones that a player can import
    java: int  # 0 if there is none
    processor: str
    libc: tuple[int, ...]

    @classmethod
    def here(cls) -> Equipment:
        roots = readable.python_roots()
        paths = [path for path in sys.path if readable.root_of(os.path.realpath(path), roots)]
        found = {each.name for each in pkgutil.iter_modules(paths)}
        return cls(
            python=".".join(platform.python_version_tuple()[:2]),
            modules=frozenset({*found, *sys.builtin_module_names, "cutcard"}),
            java=_java_version(),
            processor=f"{sys.platform} on {platform.machine()}",
            libc=tuple(map(int, re.findall(r"\d+", platform.libc_ver()[1]))),
        )

    def differences(self, ours: Equipment, spec: MatchSpec, snapshots: Path) -> Iterator[str]:
        """How it differs from the machine that built the players, where that bears on the match."""
        names = {name.partition(".")[0] for name in spec.terms.preload}
        names |= {"pytest"} if spec.tests else set()
        names.update(*(modules_of(snapshots / digest).imported for digest in spec.snapshots))
        for name in sorted(names & (self.modules ^ ours.modules)):
            yield f"lacks {name}" if name in ours.modules else f"has {name}, unlike this machine"
        for program in (seat.program for seat in spec.seats):
            if program.python or not program.arguments:
                continue
            if program.arguments[0] == "java" and self.java < ours.java:
                yield f"lacks Java {ours.java} or later"
            elif is_own_file(program.arguments[0], snapshots / program.digest):
                if self.processor != ours.processor:
                    yield f"is {self.processor}, and programs were built for {ours.processor}"
                elif self.libc < ours.libc:
                    yield "has an older C library than programs were built with"


def _java_version() -> int:
    """From the file that a JDK keeps beside bin/, since starting Java takes longer."""
    if java := shutil.which("java"):
        with contextlib.suppress(OSError):
            release = (Path(java).resolve().parents[1] / "release").read_bytes()
            if found := re.search(rb'JAVA_VERSION="(\d+)', release):
                return int(found[1])
    return 0
