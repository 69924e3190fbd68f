"""Name the settings in which two runs' terms differ."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cutcard.match.spec import Terms

_NAMES = {
    "version": "the game's version",
    "handout": "the game's handout",
    "substitute": "`on_invalid_move`",
    "confined": "`sandbox`",
}
_DECIDE_NO_MATCH = ("limits.build", "limits.log")


def changes(earlier: Terms, now: Terms, defaults: Mapping[str, Any] | None = None) -> list[str]:
    """The settings that differ, which keep the earlier terms' matches from counting now.

    A game may have gained an option since. It was then at its value in `defaults`.
    """
    old, new = _named_parts(earlier, defaults or {}), _named_parts(now, defaults or {})
    return [name for name in old | new if old.get(name) != new.get(name)]


def _named_parts(terms: Terms, defaults: Mapping[str, Any]) -> dict[str, object]:
    fields = asdict(terms)
    fields |= fields.pop("setup")
    fields["rules"] = {**defaults, **fields["rules"]}
    for section in ("rules", "limits"):
        fields |= {f"{section}.{key}": value for key, value in fields.pop(section).items()}
    parts = {
        _NAMES.get(key, f"`{key}`"): value
        for key, value in fields.items()
        if key not in ("plugins", *_DECIDE_NO_MATCH)
    }
    for plugin in terms.game_plugins:
        what = "source or handout" if plugin.bundle else "source"
        parts[f"the {what} of {Path(plugin.path).name}"] = plugin.content
    as_stored: dict[str, object] = json.loads(json.dumps(parts))  # where a tuple is a list
    return as_stored
