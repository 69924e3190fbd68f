"""After each round, give the table the luck and the mistakes that it has asked for."""

from cutcard.core import Table

from .coach import insurance_mistake, mistakes_of
from .hands import POINTS, is_blackjack
from .luck import RoundLuck
from .round import BlackjackRound
from .shoe import Shoe


class Analyst:
    def __init__(self, table: Table, shoe: Shoe) -> None:
        self._table = table
        self._shoe = shoe
        self._never_shown: list[str] = []  # surrendered cards, since the shuffle

    def before(self, shuffled: bool) -> None:
        self._deck = self._shoe.cards[:]
        self._stacked = self._shoe.is_stacked  # then the cards are no matter of chance
        if shuffled:
            self._never_shown.clear()

    def after(self, round: BlackjackRound) -> None:
        table = self._table
        if table.wants_luck and not self._stacked:
            luck = RoundLuck(self._deck, round.boxes, round.dealer, table.rules).by_seat()
            for seat, amount in luck.items():
                table.add_luck(seat, amount)
        if table.coached:
            self._coach(round)

    def _coach(self, round: BlackjackRound) -> None:
        table, up = self._table, POINTS[round.dealer.cards[0]]
        played_out = not is_blackjack([round.dealer])
        for box in round.boxes:
            if box.seat in table.coached and box.seat not in table.expelled:
                found = list(mistakes_of(box, up, table.rules)) if played_out else []
                if box.insurance_offered and len(self._deck) >= 2 * len(round.boxes) + 2:
                    unseen = self._never_shown + self._deck[: -len(round.boxes) - 1]
                    if table.rules.see_own_hole_card:
                        unseen.remove(box.hands[-1].cards[len(box.hands) == 1])
                    found.append(insurance_mistake(bool(box.insurance), unseen))
                for mistake in filter(None, found):
                    table.add_mistake(box.seat, mistake)
        self._never_shown += [box.hands[0].cards[1] for box in round.boxes if box.surrendered]
