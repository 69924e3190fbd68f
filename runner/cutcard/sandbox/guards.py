"""The guards that a sandbox may have, and what to say of those that do not hold."""

import json
from collections.abc import Collection
from pathlib import Path
from types import SimpleNamespace

from cutcard.core.text import Note

# Each has a `promise`, which completes "a player cannot", and a `remedy`.
_WORDING = json.loads(Path(__file__).with_name("guards.json").read_bytes())
GUARDS = {name: SimpleNamespace(**words) for name, words in _WORDING.items()}
HOW_TO_GET_ONE = Path(__file__).with_name("how_to_get_one.txt").read_text("utf-8").strip()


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
