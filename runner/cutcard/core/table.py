"""The state of a match that a game and the referee share."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from . import seeds
from .text import count


class Mistake(NamedTuple):
    what: str  # "stood on soft 17 against a 6"
    better: str  # "doubling"
    cost: float  # in the game's `cost_unit`
    times: int = 1  # where several are added up, `cost` is their total

    def sentence(self, unit: str) -> str:
        each = f"{self.cost / self.times:.2f} {unit}"
        if self.times > 1:
            each += " each time"
        return f"{self.what}, {count(self.times, 'time')}; {self.better} gains {each}"


class Mistakes:
    """Adds like mistakes together."""

    def __init__(self) -> None:
        self._totals: dict[tuple[str, str], tuple[float, int]] = {}

    def add(self, *mistakes: Mistake) -> None:
        for what, better, cost, times in mistakes:
            cost_so_far, times_so_far = self._totals.get((what, better), (0.0, 0))
            self._totals[what, better] = (cost_so_far + cost, times_so_far + times)

    def costliest(self, most: int | None = None) -> tuple[Mistake, ...]:
        found = [Mistake(*key, round(cost, 4), n) for key, (cost, n) in self._totals.items()]
        return tuple(sorted(found, key=lambda each: (-each.cost, each))[:most])


@dataclass(frozen=True)
class Setup:
    """What is the same for every match of a league."""

    seats: int
    rounds: int
    chips: int
    rules: dict[str, Any]  # the game's options, as JSON values


class Stakes(NamedTuple):
    """A seat's match, measured against what it bet."""

    per_bet: float  # the mean over rounds of a luck-adjusted result divided by its first bet
    mean_bet: float  # over the rounds in which it bet


class Table:
    """One match, as its game sees it: the settings, the shuffles and the score."""

    def __init__(self, setup: Setup, rules: Any, deal: str) -> None:
        self.seats = range(1, setup.seats + 1)
        self.rounds = setup.rounds
        self.chips = setup.chips
        self.rules = rules  # an instance of the game's Rules
        self.round = 0
        self.expelled: set[int] = set()  # only the referee adds to it
        self.leaving = 0  # the seat that `forfeit` is being asked about
        self.scores: dict[int, float] = dict.fromkeys(self.seats, 0)
        self.memo: Any = None  # the game's own, for what `play` must tell `forfeit`
        self.watched = False  # whether events for a spectator alone are worth making
        self.walkovers_count = True  # as far as the league's scoring is known
        self.wants_luck = False
        self.coached: Collection[int] = ()  # the seats whose mistakes are wanted
        self._luck = dict.fromkeys(self.seats, 0.0)
        self._mistakes = {seat: Mistakes() for seat in self.seats}
        self._scores_before_round = dict(self.scores)
        self._luck_before_round = dict(self._luck)
        self._bets: dict[int, float] = {}  # of this round
        # Sums over earlier rounds: of the results per bet, of the bets, and of the rounds with one.
        self._staked = dict.fromkeys(self.seats, (0.0, 0.0, 0))
        self._deal = deal

    def begin_round(self) -> int:
        """Start the next round, and give its number. The first is 1."""
        self._close_bets()
        self._scores_before_round = dict(self.scores)
        self._luck_before_round = dict(self._luck)
        self.round += 1
        return self.round

    def pay(self, seat: int, change: float) -> None:
        """Add to a seat's score."""
        self.scores[seat] += change

    def stake(self, seat: int, bet: float) -> None:
        """Report a seat's first bet of this round, which it made before seeing any chance."""
        if bet <= 0:
            raise ValueError(f"a stake must be above zero, not {bet}")
        if self.wants_luck:
            self._bets.setdefault(seat, bet)

    def add_luck(self, seat: int, amount: float) -> None:
        """Add to what is taken off a seat's adjusted score. Its expectation must be zero."""
        self._luck[seat] += amount

    def add_mistake(self, seat: int, mistake: Mistake) -> None:
        self._mistakes[seat].add(mistake)

    def shuffled(self, items: Iterable[seeds.T], *key: str | int) -> list[seeds.T]:
        """`items` in an order that depends on the deal, the round's number and `key` alone.

        What players did earlier has no effect on it, so the rotations of a deal stay in step.
        Give each shuffle within one round a key of its own.
        """
        return seeds.shuffled(items, self._deal, self.round, *key)

    def random(self, *key: str | int) -> float:
        """A number from 0 up to 1. It too depends on the deal, the round and `key` alone."""
        return seeds.fraction(self._deal, self.round, *key)

    def _close_bets(self) -> None:
        for seat, bet in self._bets.items():
            won = self.scores[seat] - self._scores_before_round[seat]
            luck = self._luck[seat] - self._luck_before_round[seat]
            per_bet, staked, played = self._staked[seat]
            self._staked[seat] = (per_bet + (won - luck) / bet, staked + bet, played + 1)
        self._bets.clear()

    def _stakes(self, missed_round: float) -> dict[int, Stakes]:
        """Each seat's stakes. Missed rounds count too, so that leaving early cannot keep a lead."""
        self._close_bets()
        length, stakes = max(self.rounds, self.round), {}
        for seat, (per_bet, staked, played) in self._staked.items():
            total = per_bet + (length - played) * missed_round
            stakes[seat] = Stakes(total / length, staked / max(played, 1))
        return stakes
