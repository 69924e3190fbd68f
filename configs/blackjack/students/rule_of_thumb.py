"""Plays by the dealer's face-up card."""

from cutcard.sdk import BlackjackPlayer


class RuleOfThumb(BlackjackPlayer):
    name = "Rule of thumb"

    def do_split(self, view):
        return view.hand[0].points in (1, 8)

    def do_double(self, view):
        return view.hand.total in (10, 11) and 2 <= view.dealer.points <= 9

    def hit_me(self, view):
        if view.hand.soft:
            return view.hand.total < 18
        dealer_is_weak = 2 <= view.dealer.points <= 6
        return view.hand.total < (12 if dealer_is_weak else 17)
