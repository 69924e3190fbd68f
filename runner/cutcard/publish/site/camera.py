"""Replay a match for a report. That is most of the work, so it is shared out and kept."""

from __future__ import annotations

import hashlib
import sys
from typing import NamedTuple

from cutcard.core import Round
from cutcard.match.replay import replay
from cutcard.match.result import MatchResult
from cutcard.match.spec import Terms
from cutcard.plugins import game_of

from .frames import Film
from .identities import Identity


class Shot(NamedTuple):
    """A match to replay. With the camera's terms and the code, this decides its footage."""

    terms: Terms
    result: MatchResult
    who: dict[str, Identity]
    anonymous: bool
    is_included: bool  # if not, it is replayed just for the charts

    @property
    def file(self) -> str:
        return f"replays/{self.result.id}.js"


class Footage(NamedTuple):
    script: str  # empty unless the match is included
    scores: list[list[float]]  # for each seat, after each round
    warnings: list[str]
    modules: dict[str, str]  # the file of each module that may have had a part in it


class Camera:
    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self.game = game_of(terms)

    def __reduce__(self) -> tuple[type[Camera], tuple[Terms]]:
        """Another process loads the game for itself, since a plugin's does not pickle."""
        return Camera, (self._terms,)

    def key(self, shot: Shot) -> str:
        return hashlib.sha256(ascii([self._terms, shot]).encode()).hexdigest()

    def shoot(self, shot: Shot) -> Footage:
        scores: list[list[float]] = [[] for _ in shot.result.seats]
        warnings: list[str] = []
        film = Film(shot.result, shot.terms, self.game, shot.who, shot.anonymous, warnings.append)

        def watch(round: Round) -> None:
            for seat, own in enumerate(scores, 1):
                own.append(float(round.scores[seat]))
            if shot.is_included:
                film.add(round)

        replay(shot.result, shot.terms, self.game, watch)
        script = film.script() if shot.is_included else ""
        return Footage(script, scores, [*dict.fromkeys(warnings)], loaded_modules())


def loaded_modules() -> dict[str, str]:
    """The file of each. A lazy module would load itself if it were asked for the attribute."""
    return {
        name: file
        for name, module in [*sys.modules.items()]
        if name != "__main__"  # which differs with the way that cutcard was started
        if isinstance(file := getattr(module, "__dict__", {}).get("__file__"), str)
    }
