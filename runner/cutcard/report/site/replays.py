"""Choose the matches to include, and turn each into data for the viewer."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cutcard.core import Game, Move, Round, Setup, Tell
from cutcard.core.errors import Fault
from cutcard.core.text import describe_step
from cutcard.games.blackjack import Blackjack
from cutcard.games.highlow import HighLow
from cutcard.league.store import SeatRow
from cutcard.match.replay import replay
from cutcard.match.result import MatchResult
from cutcard.match.spec import Terms

from ..faults import RULES
from .identities import Identity

MOST_REPLAYS = 200
_MOST_SEAT_ROUNDS = 250_000  # about ten seconds of work, and 30 MB


def default_cap(setup: Setup) -> int:
    return max(min(MOST_REPLAYS, _MOST_SEAT_ROUNDS // (setup.rounds * setup.seats)), 1)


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
        if fresh := {row.player for row in rows if row.fault and row.fault.round} - expelled:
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


@dataclass(frozen=True)
class Replay:
    script: str  # a page opened from disk may load a script, but may not fetch JSON
    scores: dict[int, list[float]]  # each seat's net chips after each round, from round 0


def make_replay(
    result: MatchResult, terms: Terms, game: Game, who: Mapping[str, Identity], anonymous: bool
) -> Replay:
    viewer = next(
        (kind.name for kind in (Blackjack, HighLow) if type(game).play is kind.play), None
    )
    labels = [who[seat.player].label for seat in result.seats]
    rounds: list[dict[str, Any]] = []
    scores: dict[int, list[float]] = {number: [] for number in range(1, len(labels) + 1)}

    def hidden(text: str) -> str:
        """A plugin's game may let players say things, such as who they are."""
        for seat, label in zip(result.seats, labels, strict=True):
            for name in (seat.player, seat.name):
                if anonymous and name and len(name) > 2 and who[seat.player].detail == "":
                    text = re.sub(rf"(?i)(?<![^\W_]){re.escape(name)}(?![^\W_])", label, text)
        return text

    def entry(step: Tell | Move) -> list[Any] | None:
        if isinstance(step, Move):
            return (
                None
                if viewer
                else ["text", f"{labels[step.ask.seat - 1]}: {hidden(describe_step(step))}"]
            )
        private = (
            [step.to] if isinstance(step.to, int) else step.to if isinstance(step.to, tuple) else ()
        )
        if viewer:
            return [step.name.removeprefix("notify_"), *step.data.values(), *private]
        audience = ", ".join(labels[seat - 1] for seat in private) or "everyone"
        return ["text", f"To {audience}: {hidden(describe_step(step))}"]

    def expulsion(seat: int, fault: Fault) -> list[Any]:
        return ["expelled", seat, fault.kind, RULES[fault.kind] if anonymous else fault.detail]

    def watch(round: Round) -> None:
        steps = [entry(step) for step in round.steps]
        for seat, fault in reversed(list(round.expelled.items())):
            steps.insert(round.cut_off[seat], expulsion(seat, fault))
        rounds.append(
            {
                "number": round.number,
                "steps": [*filter(None, steps)],
                "scores": [*round.scores.values()],
            }
        )
        for seat, score in round.scores.items():
            ending = result.seats[seat - 1].fault
            if not ending or round.number < max(ending.round, 1):
                scores[seat].append(score)

    replay(result, terms, game, watch)
    data = {
        "id": result.id,
        "viewer": viewer,
        "chips": terms.setup.chips,
        "seats": [
            {"label": who[s.player].label, "page": who[s.player].page, "score": s.score}
            for s in result.seats
        ],
        "rounds": [each for each in rounds if each["steps"] or each["number"]],
    }
    return Replay(f"showReplay({json.dumps(data, separators=(',', ':'))});\n", scores)
