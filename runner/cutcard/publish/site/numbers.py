"""How the site writes a league's numbers, and what it says that they are in."""

from cutcard.league.scoring.scoring import Scoring
from cutcard.league.scoring.standings import Standing, Standings
from cutcard.league.scoring.wins import Wins
from cutcard.publish.standings import interval


class Numbers:
    """`scoring` is the league's, which a Swiss contest's standings do not show."""

    def __init__(self, standings: Standings, scoring: Scoring) -> None:
        self._scoring, self._shown = scoring, standings.scored_by
        self._of_a_match = Wins() if scoring.pairwise else scoring  # a rating is made of wins
        self.unit = _unit(self._shown, standings.points)
        self.match_unit = _unit(self._of_a_match, standings.points)

    def standing(self, score: float) -> str:
        return _minus(self._shown.show(score, sign=self._shown.bounds[0] < 0))

    def gap(self, between_standings: float) -> str:
        return _minus(self._scoring.show(between_standings, sign=True))

    def score(self, of_a_match: float) -> str:
        return _minus(self._of_a_match.show(of_a_match, sign=self._of_a_match.bounds[0] < 0))

    def lead(self, in_a_match: float) -> str:
        return _minus(self._of_a_match.show(in_a_match, sign=True))

    def interval(self, row: Standing) -> str:
        return _minus(interval(row, self._shown))


def signed(raw: float) -> str:
    return _minus(f"{raw:+z,.2f}")


def tick(value: float) -> str:
    return _minus(f"{value:z,.10g}")


def _unit(scoring: Scoring, points: str) -> str:
    """A chart's label is read without the sentence that says what the score means."""
    return ("luck-adjusted " if scoring.needs_luck else "") + scoring.unit(points)


def _minus(number: str) -> str:
    return number.replace("-", "\u2212")
