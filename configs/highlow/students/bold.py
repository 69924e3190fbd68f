"""Never swaps, and bids high on a card near either end."""

from cutcard.sdk import HighLowPlayer


class Bold(HighLowPlayer):
    def receive_card(self, card):
        self.card = card

    def make_bid(self):
        near_an_end = not 4 <= self.card.card_value <= 47
        return self.rules["max_bid" if near_an_end else "min_bid"]
