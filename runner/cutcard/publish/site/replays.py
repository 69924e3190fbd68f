"""Choose the matches whose replays a report includes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from .results import Results

_MOST_REPLAYS = 200
MOST_SEAT_ROUNDS = 120_000  # about 70 MB of Blackjack


def choose(results: Results, most: int | None) -> dict[str, bool]:
    """The matches to replay, and whether each is included. The others are just for the charts."""
    setup = results.summary.league.terms.setup
    affordable = max(min(_MOST_REPLAYS, MOST_SEAT_ROUNDS // (setup.rounds * setup.seats)), 1)
    most = affordable if most is None else most
    wanted, enough = _by_interest(results, _decisive(results, most // 2))
    replayed = wanted[: max(most, min(enough, affordable))]
    return {match: number < most for number, match in enumerate(replayed)}


def _decisive(results: Results, most_of_final: int) -> list[str]:
    """A knock-out's final, and then one match of each table, from the last stage back."""
    ties = [tie for _, slots in reversed(results.stages) for slot in slots for tie in slot]
    final = results.matches_of(ties[0])[:most_of_final] if ties and ties[0].through else []
    return [*final, *(match for tie in ties for match in results.matches_of(tie)[:1])]


def _by_interest(results: Results, decisive: Iterable[str]) -> tuple[list[str], int]:
    """The matches, most wanted first, and how many of them it takes to show everyone.

    First each player's first expulsion, then the `decisive` ones, then a match for everyone
    else, then a second and a third. The rest come from the last stage back.
    """
    matches, ranked, stage_of = results.matches, results.records, results.stage_of
    chosen: dict[str, None] = {}
    shown: Counter[str] = Counter()

    def take(match: str) -> None:
        chosen[match] = None
        shown.update({row.player for row in matches[match]})

    expelled: set[str] = set()
    for match, rows in matches.items():
        if fresh := {row.player for row in rows if row.fault and not row.fault.at_start} - expelled:
            expelled |= fresh
            take(match)
    for match in decisive:
        take(match)
    enough = 0
    for lap in range(1, 4):
        for match, rows in matches.items():
            if match not in chosen and any(
                shown[r.player] < lap for r in rows if r.player in ranked
            ):
                take(match)
        enough = enough or len(chosen)
    rest = (match for match in matches if match not in chosen)
    return [*chosen, *sorted(rest, key=lambda match: -stage_of.get(match, 0))], enough
