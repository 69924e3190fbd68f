"""Name the settings in which two runs' terms differ."""

from __future__ import annotations

import json
from pathlib import Path

from cutcard.match.spec import Terms

from .records import dump

_NAMES = {
    "version": "the game's version",
    "substitute": "`on_invalid_move`",
    "confined": "`sandbox`",
}


def changes(earlier: Terms, now: Terms) -> list[str]:
    """The settings that differ, which keep the earlier terms' matches from counting now."""
    if earlier.digest == now.digest:
        return []
    old, new = _named_parts(earlier), _named_parts(now)
    return [name for name in old | new if old.get(name) != new.get(name)] or ["`plugins`"]


def _named_parts(terms: Terms) -> dict[str, object]:
    fields = json.loads(str(dump(terms)))  # as stored, where a tuple is a list
    del fields["known_as"]
    fields |= fields.pop("setup")
    for section in ("rules", "limits"):
        fields |= {f"{section}.{key}": value for key, value in fields.pop(section).items()}
    parts: dict[str, object] = {}
    for plugin in fields.pop("plugins"):
        file, _ = Path(plugin.pop("path")).name, (plugin.pop("name"), plugin.pop("games"))
        parts |= {
            f"the {key.replace('bundle', 'source or handout')} of {file}": value
            for key, value in plugin.items()
            if value and (key == "bundle" or not plugin["bundle"])  # a bundle holds the rest
        }
    return parts | {_NAMES.get(key, f"`{key}`"): value for key, value in fields.items()}
