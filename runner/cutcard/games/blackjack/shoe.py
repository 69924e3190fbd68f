"""The deck, across rounds."""

from cutcard.core import DECK, Table
from cutcard.games.decks import stack


class Shoe:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._tops = iter(table.rules.stacked_decks)
        self.cards: list[str] = []  # the next card is the last
        self._discards: list[str] = []  # of earlier rounds, since the last full shuffle
        self._refills = 1  # any refill calls for a full shuffle, and so does the first round

    def prepare(self) -> bool:
        """Get ready for a round, and say whether that took a shuffle."""
        if self._refills or len(self.cards) < self._table.rules.reshuffle_below:
            top = next(self._tops, "")
            deck = self._table.shuffled(DECK)
            self._deck = stack(deck, top) if top else deck
            self._by_chance = len(DECK) - len(top.split())
            self.cards[:] = reversed(self._deck)
            self._discards = []
            self._refills = 0
            return True
        self._discards = self._deck[: len(DECK) - len(self.cards)]
        return False

    @property
    def is_stacked(self) -> bool:
        """Whether the next card is one of a stacked deck's."""
        return len(self.cards) > self._by_chance

    def refill(self) -> None:
        """The deck ran out in mid-round: shuffle the discards, or else open another deck."""
        self._refills += 1
        self.cards[:] = self._table.shuffled(self._discards or DECK, "refill", self._refills)
        self._discards = []
