"""The guards that a sandbox may have, and what to say of those that do not hold."""

import json
from collections.abc import Collection
from pathlib import Path
from types import SimpleNamespace

from cutcard.core.text import Note

# Each has a `promise`, which completes "a player cannot".
_WORDING = json.loads(Path(__file__).with_name("guards.json").read_bytes())
ALL_GUARDS = {name: SimpleNamespace(**words) for name, words in _WORDING.items()}
# Every run needs these. Without the other, only an engine that listens is refused.
GUARDS = {name: guard for name, guard in ALL_GUARDS.items() if name != "connection"}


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
