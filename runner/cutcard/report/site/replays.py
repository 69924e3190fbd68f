"""Choose the matches to include, and turn each into data for the viewer."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from cutcard.core import EVERYONE, Game, Move, Round, Setup, Tell
from cutcard.core.text import describe_step
from cutcard.games.blackjack import Blackjack
from cutcard.games.highlow import HighLow
from cutcard.match.replay import replay
from cutcard.match.result import MatchResult
from cutcard.match.spec import Terms
from cutcard.store.store import SeatRow

from ..faults import RULES
from .identities import Identity

_MOST_REPLAYS = 200
_MOST_SEAT_ROUNDS = 250_000  # about ten seconds of work, and 30 MB


def default_cap(setup: Setup) -> int:
    return max(min(_MOST_REPLAYS, _MOST_SEAT_ROUNDS // (setup.rounds * setup.seats)), 1)


def by_interest(
    matches: Mapping[str, Sequence[SeatRow]], ranked: set[str]
) -> tuple[list[str], int]:
    """The matches, most wanted first, and how many of them it takes to show everyone.

    First each player's first expulsion, then a match for everyone else, then a second, and so on.
    """
    chosen: dict[str, None] = {}
    shown: Counter[str] = Counter()

    def choose(match: str) -> None:
        chosen[match] = None
        shown.update({row.player for row in matches[match]})

    expelled: set[str] = set()
    for match, rows in matches.items():
        if fresh := {row.player for row in rows if row.fault and not row.fault.at_start} - expelled:
            expelled |= fresh
            choose(match)
    enough = 0
    for lap in range(1, 4):
        for match, rows in matches.items():
            if match not in chosen and any(
                shown[r.player] < lap for r in rows if r.player in ranked
            ):
                choose(match)
        enough = enough or len(chosen)
    return [*chosen, *(match for match in matches if match not in chosen)], enough


class Replay:
    """One match, played again from its moves."""

    def __init__(
        self,
        result: MatchResult,
        terms: Terms,
        game: Game,
        who: Mapping[str, Identity],
        anonymous: bool,
    ) -> None:
        self._result = result
        self._chips = terms.setup.chips
        self._who = [who[seat.player] for seat in result.seats]
        self._anonymous = anonymous
        # A plugin that only changes the payout still has the table that the viewer can draw.
        drawn = [kind.name for kind in (Blackjack, HighLow) if type(game).play is kind.play]
        self._viewer = drawn[0] if drawn else None
        self._rounds: list[dict[str, Any]] = []
        replay(result, terms, game, self._add)

    def script(self) -> str:
        """A page that is opened from disk may load a script, but may not fetch JSON."""
        data = {
            "id": self._result.id,
            "viewer": self._viewer,
            "chips": self._chips,
            "seats": [
                {"label": who.label, "page": who.page, "score": seat.score}
                for who, seat in zip(self._who, self._result.seats, strict=True)
            ],
            "rounds": [each for each in self._rounds if each["steps"] or each["number"]],
        }
        return f"showReplay({json.dumps(data, separators=(',', ':'))});\n"

    def curve(self, seat: int) -> list[float]:
        """The seat's score at the start, and after each round that it finished."""
        fault = self._result.seats[seat - 1].fault
        return [each["scores"][seat - 1] for each in self._rounds[: fault.round if fault else None]]

    def _add(self, round: Round) -> None:
        steps = list(map(self._drawn if self._viewer else self._listed, round.steps))
        for seat, fault in reversed(list(round.expelled.items())):
            why = RULES[fault.kind] if self._anonymous else fault.detail
            steps.insert(round.cut_off[seat], ["expelled", seat, fault.kind, why])
        kept, scores = [step for step in steps if step], list(round.scores.values())
        self._rounds.append({"number": round.number, "steps": kept, "scores": scores})

    def _drawn(self, step: Tell | Move) -> list[Any]:
        """An event as its name and fields. The events say all that the moves do."""
        if isinstance(step, Move):
            return []
        addressee = [step.to] if isinstance(step.to, int) else []
        return [step.name.removeprefix("notify_"), *step.data.values(), *addressee]

    def _listed(self, step: Tell | Move) -> list[Any]:
        text = describe_step(step)
        if self._anonymous:  # a plugin's game may let players say things, such as who they are
            for seat, who in zip(self._result.seats, self._who, strict=True):
                for name in (seat.player, seat.name):
                    if name and len(name) > 2 and not who.detail:
                        text = re.sub(
                            rf"(?i)(?<![^\W_]){re.escape(name)}(?![^\W_])", who.label, text
                        )
        if isinstance(step, Move):
            return ["text", f"{self._who[step.ask.seat - 1].label}: {text}"]
        hearers = [who.label for seat, who in enumerate(self._who, 1) if step.reaches(seat)]
        return ["text", f"To {'everyone' if step.to is EVERYONE else ', '.join(hearers)}: {text}"]
