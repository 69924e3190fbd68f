"""What a scoring provides."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from cutcard.core import Game
from cutcard.league.settings.keys import Part
from cutcard.league.settings.nodes import Node
from cutcard.match.hosted.game import BY_WINS
from cutcard.store.store import SeatRow

from .statistics import Estimate, Samples

Match = Sequence[SeatRow]
Estimates = dict[str, Estimate]  # by player


class Scoring(Part):
    """Override `values`. `points` is always what the game calls its own scores."""

    needs_luck = False  # whether it reads the seats' `luck` or `stakes`
    in_points = False  # whether it is the game's own score for a match, which grows with the bets
    pairwise = False  # whether it rests on who beat whom
    fit_for_marks = True
    bounds = (-math.inf, math.inf)  # of a score
    digits = 2  # that are worth showing after the point

    def unit(self, points: str) -> str:
        """What follows a score in a sentence."""
        return f"{points} a match"

    def meaning(self, points: str) -> str:
        """Words that complete "the score is"."""
        return f"the mean of {self.unit(points)}"

    def objection(self, game: Game, seats: int) -> str | None:
        """Why it cannot be used."""
        return None

    def check(self, node: Node, game: Game, seats: int) -> None:
        if objection := self.objection(game, seats):
            node.complain(f"`scoring: {self.name}` cannot be used: {objection}")

    def values(self, match: Match) -> Iterable[float]:
        """What the match is worth to each seat."""
        raise NotImplementedError(f"the scoring {self.name} has no values")

    def results(self, match: Match) -> Iterable[tuple[SeatRow, float]]:
        """All that the match adds to the means."""
        return zip(match, self.values(match), strict=True)

    def counts(self, seat: SeatRow) -> bool:
        """A rival's expulsion may have left a seat without a score."""
        return self.name in BY_WINS if seat.paid is None else seat.paid

    def estimate(self, samples: Samples) -> Estimate:
        return samples.estimate()

    def can_read(self, match: Match) -> bool:
        return not self.needs_luck or match[0].luck is not None

    def ledger(self) -> Ledger:
        return Ledger(self)

    def show(self, score: float, sign: bool = False) -> str:
        return f"{score:{'+' if sign else ''}z,.{self.digits}f}"


class Ledger:
    """Takes in a league's matches one at a time, and gives each player's mean."""

    def __init__(self, scoring: Scoring) -> None:
        self._scoring = scoring
        self._samples: dict[str, Samples] = defaultdict(Samples)

    def add(self, match: Match) -> None:
        for seat, value in self._scoring.results(match):
            if self._scoring.counts(seat):
                self.count(seat, value)

    def count(self, seat: SeatRow, value: float) -> None:
        self._samples[seat.player].add(seat.sample, value)

    def means(self, players: Iterable[str]) -> dict[str, float]:
        return {player: each.mean for player, each in self.estimates(players).items()}

    def estimates(self, players: Iterable[str], ranked: Collection[str] = ()) -> Estimates:
        return {player: self._scoring.estimate(self._samples[player]) for player in players}
