from __future__ import annotations
from cutcard.sdk import BlackjackPlayer
from cutcard.sdk import BlackjackView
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
