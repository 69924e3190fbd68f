"""What a report calls each player.

An anonymous report is made from these identities, numbers, and the game's own words. Nothing
that a student wrote goes into it, so there is no text from which an id must be scrubbed.
"""

from __future__ import annotations

import hashlib
import hmac
import os
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from cutcard.core.errors import ConfigError
from cutcard.plugins import plain_name
from cutcard.scoring.standings import Standings
from cutcard.scoring.summary import Tally

from ..tables import as_csv

KEY_FILE, LIST_FILE = "aliases.key", "aliases.csv"
_COLOURS = """Amber Azure Coral Crimson Ebony Golden Indigo Ivory
    Jade Lilac Olive Pearl Russet Silver Teal Violet"""
_ANIMALS = """Badger Bison Crane Falcon Gecko Heron Ibis Lemur
    Lynx Marten Newt Otter Puffin Raven Tapir Wren"""


@dataclass(frozen=True)
class Identity:
    label: str
    detail: str  # its other names
    page: str | None  # the stem of its page's file; None for those who are not ranked


def identities(
    tallies: Mapping[str, Tally], standings: Standings, key: bytes | None
) -> dict[str, Identity]:
    names = {row.id: row.name for row in standings.standings}
    found = {}
    for id_, tally in tallies.items():
        entrant, short = tally.entrant, id_.rpartition(":")[2]
        digest = hmac.digest(key or b"", id_.encode(), hashlib.sha256)
        page = digest[:8].hex() if entrant.ranked else None
        if short == entrant.builtin:
            found[id_] = Identity(short, "built-in", page)
        elif key:
            colour, animal = _COLOURS.split()[digest[8] % 16], _ANIMALS.split()[digest[9] % 16]
            found[id_] = Identity(f"{colour} {animal} {digest[10:12].hex().upper()}", "", page)
        else:
            called = filter(None, (entrant.student, names.get(id_, "").removesuffix(f" ({id_})")))
            others = [each for each in called if plain_name(each) != plain_name(id_)]
            found[id_] = Identity(short, " \u00b7 ".join(others), page)
    return found


def secret_key(folder: Path) -> bytes:
    """It stays with the results, so a player keeps its alias from one report to the next."""
    path = folder / KEY_FILE
    if not path.exists():
        _write_privately(path, secrets.token_hex(32))
    key = path.read_bytes().strip()
    if len(key) < 32:
        raise ConfigError(f"{path} is damaged; delete it to give everyone a new alias")
    return key


def write_alias_list(
    folder: Path, tallies: Mapping[str, Tally], who: Mapping[str, Identity]
) -> None:
    rows = [
        [who[id_].label, id_, t.entrant.student] for id_, t in tallies.items() if t.entrant.ranked
    ]
    _write_privately(folder / LIST_FILE, as_csv(["alias", "id", "student"], rows) + "\n")


def _write_privately(path: Path, text: str) -> None:
    with open(
        path, "w", encoding="utf-8", opener=lambda p, flags: os.open(p, flags, 0o600)
    ) as file:
        file.write(text)
