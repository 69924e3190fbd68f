"""Choose the matches whose replays a report includes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from cutcard.core import Setup
from cutcard.store.store import SeatRow

_MOST_REPLAYS = 200
_MOST_SEAT_ROUNDS = 120_000  # about 70 MB of Blackjack


def default_cap(setup: Setup) -> int:
    return max(min(_MOST_REPLAYS, _MOST_SEAT_ROUNDS // (setup.rounds * setup.seats)), 1)


def by_interest(
    matches: Mapping[str, Sequence[SeatRow]],
    ranked: set[str],
    decisive: Iterable[str],
    stage_of: Mapping[str, int],
) -> tuple[list[str], int]:
    """The matches, most wanted first, and how many of them it takes to show everyone.

    First each player's first expulsion, then the `decisive` ones, then a match for everyone
    else, then a second and a third. The rest come from the last stage back.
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
    for match in decisive:
        if match in matches:
            choose(match)
    enough = 0
    for lap in range(1, 4):
        for match, rows in matches.items():
            if match not in chosen and any(
                shown[r.player] < lap for r in rows if r.player in ranked
            ):
                choose(match)
        enough = enough or len(chosen)
    rest = (match for match in matches if match not in chosen)
    return [*chosen, *sorted(rest, key=lambda match: -stage_of.get(match, 0))], enough
