"""HighLow's built-in players. Each runs in its own process, like a submission."""

import random

from cutcard.sdk import Card, HighLowPlayer


class Drone(HighLowPlayer):
    """Passes, and bids the minimum."""


class Random(HighLowPlayer):
    """Makes any legal move."""

    def make_move(self) -> bool:
        return random.random() < 0.5

    def make_bid(self) -> int | None:
        bid = random.randint(self.rules["min_bid"] - 1, self.rules["max_bid"])
        return bid if bid >= self.rules["min_bid"] else None


class Swapper(HighLowPlayer):
    """Takes the card nearer to either end, and bids the minimum."""

    def receive_card(self, card: Card) -> None:
        self.mine = card.card_value

    def notify_dealer_card(self, card: Card) -> None:
        self.face_up = card.card_value

    def notify_swap(self, card: Card, seat: int) -> None:
        if seat == self.seat:
            self.mine = self.face_up
        self.face_up = card.card_value

    def make_move(self) -> bool:
        return abs(self.face_up - 25.5) > abs(self.mine - 25.5)


class Counter(Swapper):
    """Tracks the cards seen, and bids or quits by its chance to win."""

    def notify_shuffle(self) -> None:
        self.unseen = set(range(52))

    def notify_new_round(self, number: int) -> None:
        # The rivals who are still in, each with its card if a swap gave that away.
        self.rivals: dict[int, int | None] = {
            seat: None for seat in range(1, 5) if seat != self.seat
        }

    def receive_card(self, card: Card) -> None:
        super().receive_card(card)
        self.unseen.discard(card.card_value)

    def notify_dealer_card(self, card: Card) -> None:
        super().notify_dealer_card(card)
        self.unseen.discard(card.card_value)

    def notify_swap(self, card: Card, seat: int) -> None:
        if seat != self.seat:
            self.rivals[seat] = self.face_up
        super().notify_swap(card, seat)
        self.unseen.discard(card.card_value)

    def notify_bid(self, bid: int | None, seat: int) -> None:
        if bid is None:
            self.rivals.pop(seat, None)

    def notify_card(self, card: Card, seat: int) -> None:
        self.unseen.discard(card.card_value)

    def chance_to_win(self, value: int) -> float:
        unseen_below = sum(other < value for other in self.unseen) / len(self.unseen)
        highest = lowest = 1.0
        for known in self.rivals.values():
            below = unseen_below if known is None else float(known < value)
            highest *= below
            lowest *= 1 - below
        return min(highest + lowest, 1.0)

    def make_move(self) -> bool:
        return self.chance_to_win(self.face_up) > self.chance_to_win(self.mine)

    def make_bid(self) -> int | None:
        chance = self.chance_to_win(self.mine)
        low, high = self.rules["min_bid"], self.rules["max_bid"]

        def gain(bid: int) -> float:
            # As if the rivals bid the minimum: two of them fill the pot and one shares it.
            return float(chance * 2 * low * bid / (bid + low) - (1 - chance) * bid)

        best = max(range(low, high + 1, 1 + (high - low) // 100), key=gain)
        return best if gain(best) > -self.rules["quit_cost"] else None
