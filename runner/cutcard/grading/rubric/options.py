"""One criterion's keys, as its test reads them."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from cutcard.league.settings.entries import PlayerFinder, opponent_id
from cutcard.league.settings.keys import read
from cutcard.league.settings.league_file import CriterionKeys, PlayerKeys
from cutcard.league.settings.values import Text, path_from, read_number
from cutcard.programs.entry import Entry

REFERENCE = "reference:"  # starts the id of a player that a criterion names


class Options:
    """Has the `keys` that a test declares, and reads any others. Each error gets its line."""

    def __init__(self, keys: CriterionKeys, finder: PlayerFinder) -> None:
        self.keys: Any = keys
        self.node, self.game, self._finder = keys.node, finder.game, finder
        self.points = keys.points or 0.0
        self.taken: list[str] = []
        self.players: dict[str, Entry] = {}  # by the key that names each

    def has(self, key: str) -> bool:
        return self.node[key].is_given

    def complain(self, key: str, message: str) -> None:
        self.node[key].complain(message)

    def take(self, key: str, kind: Any, default: Any = None) -> Any:
        """The key's value as a `kind`. If it is left out or wrong, `default`."""
        self.taken.append(key)
        value = read(self.node[key], kind)
        return default if value is None else value

    def require(self, key: str, kind: Any) -> Any:
        if not self.has(key):
            self.complain(key, "is missing")
        return self.take(key, kind)

    def path(self, key: str) -> Path:
        return path_from(self.take(key, Text, ""), self._finder.folder)

    def player(self, key: str, is_opponent: bool = False) -> str | None:
        """The id of a player that will play the same deals, unranked, or of an opponent."""
        item = self.take(key, PlayerKeys)
        found = self._finder.find(item) if item else []
        if item is None or len(found) > 1:
            self.complain(key, "must name one player, such as builtin:drone")
        if len(found) != 1:
            return None
        [entry] = found
        kind = "builtin:" if entry.builtin else ""
        id_ = opponent_id(entry) if is_opponent else f"{REFERENCE}{kind}{entry.id}"
        self.players[key] = replace(entry, id=id_, ranked=False)
        return id_

    def number_or_player(self, key: str) -> float | str | None:
        text = self.node[key].value
        number = read_number(text) if isinstance(text, str) else None
        return self.player(key) if number is None else number
