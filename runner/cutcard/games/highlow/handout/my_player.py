from cutcard.sdk import HighLowPlayer


class MyPlayer(HighLowPlayer):
    """Cards have a `card_value` from 0 to 51. The highest and the lowest win."""

    def receive_card(self, card):
        self.mine = card

    def make_move(self):
        return 20 <= self.mine.card_value < 32  # True swaps with the face-up card

    def make_bid(self):
        return self.rules["min_bid"]  # up to self.rules["max_bid"], or None to quit
