"""Blackjack's built-in players. Each runs in its own process, like a submission."""

import random

from cutcard.sdk import BlackjackPlayer, BlackjackView, Card

# Basic strategy for one deck. The columns are the dealer's 2 3 4 5 6 7 8 9 T A.
# H hit, S stand, D double or else hit, d double or else stand, P split, R surrender,
# and a dot plays the pair as its total.
HARD = {
    **dict.fromkeys(range(2, 8), "HHHHHHHHHH"),
    8: "HHHDDHHHHH",
    9: "DDDDDHHHHH",
    10: "DDDDDDDDHH",
    11: "DDDDDDDDDD",
    12: "HHSSSHHHHH",
    **dict.fromkeys(range(13, 17), "SSSSSHHHHH"),
}
SOFT = {
    12: "HHHDDHHHHH",
    **dict.fromkeys(range(13, 17), "HHDDDHHHHH"),
    17: "DDDDDHHHHH",
    18: "SddddSSHHH",
    19: "SSSSdSSSSS",
}
PAIRS = {
    1: "PPPPPPPPPP",
    2: "PPPPPP....",
    3: "PPPPPPP...",
    4: "..PPP.....",
    6: "PPPPPP....",
    7: "PPPPPPP.RR",
    8: "PPPPPPPPPP",
    9: "PPPPP.PP.P",
}
SURRENDERS = {(15, 1), (17, 1), (16, 10), (16, 1)}  # a hard total, and the dealer's points


class Drone(BlackjackPlayer):
    """Bets the minimum, and always stands."""


class Dealer(BlackjackPlayer):
    """Copies the dealer: hits 16 or less, and soft 17."""

    def hit_me(self, view: BlackjackView) -> bool:
        return view.hand.total < (18 if view.hand.soft else 17)


class NeverBust(BlackjackPlayer):
    """Hits hard 11 or less, and soft 17 or less."""

    name = "Never bust"

    def hit_me(self, view: BlackjackView) -> bool:
        return view.hand.total < (18 if view.hand.soft else 12)


class Random(BlackjackPlayer):
    """Bets up to ten times the minimum, and tosses a coin for the rest."""

    def make_bet(self, view: BlackjackView) -> int:
        return random.randint(view.min_bet, min(view.max_bet, 10 * view.min_bet))

    def hit_me(self, view: BlackjackView) -> bool:
        return random.random() < 0.5

    buy_insurance = do_surrender = do_split = do_double = hit_me


class Basic(BlackjackPlayer):
    """Bets the minimum, and plays the basic strategy chart."""

    def do_surrender(self, view: BlackjackView) -> bool:
        if len(view.hand) < 2:
            return False
        if self.as_pair(view) != ".":
            return self.as_pair(view) == "R"
        return not view.hand.soft and (view.hand.total, view.dealer.points) in SURRENDERS

    def do_split(self, view: BlackjackView) -> bool:
        return self.as_pair(view) == "P"

    def do_double(self, view: BlackjackView) -> bool:
        return self.as_total(view) in "Dd"

    def hit_me(self, view: BlackjackView) -> bool:
        return self.as_total(view) in "HD"

    def as_pair(self, view: BlackjackView) -> str:
        first, second = view.hand
        row = PAIRS.get(first.points) if first.points == second.points else None
        return row[(view.dealer.points - 2) % 10] if row else "."

    def as_total(self, view: BlackjackView) -> str:
        row = (SOFT if view.hand.soft else HARD).get(view.hand.total)
        return row[(view.dealer.points - 2) % 10] if row else "S"


class Counter(Basic):
    """Plays the chart, counts cards by Hi-Lo, and bets more when the deck is rich in tens."""

    def notify_shuffle(self) -> None:
        self.count = 0
        self.unseen = 52

    def notify_card(self, card: Card, seat: int, hand: int) -> None:
        self.unseen -= 1
        self.count += (2 <= card.points <= 6) - (card.points in (1, 10))

    def count_per_deck(self) -> float:
        return self.count * 52 / max(self.unseen, 1)

    def make_bet(self, view: BlackjackView) -> int:
        units = min(max(int(2 * self.count_per_deck()) - 1, 1), 10)
        return min(units * view.min_bet, view.max_bet)

    def buy_insurance(self, view: BlackjackView) -> bool:
        return self.count_per_deck() >= 3
