"""A player in more than one file. It follows the face-up card, and quits on a middling one."""

from odds import extremeness

from cutcard.sdk import HighLowPlayer


class Tracker(HighLowPlayer):
    def receive_card(self, card):
        self.mine = card

    def notify_dealer_card(self, card):
        self.face_up = card

    def notify_swap(self, card, seat):
        if seat == self.seat:
            self.mine = self.face_up
        self.face_up = card

    def make_move(self):
        return extremeness(self.face_up) > extremeness(self.mine)

    def make_bid(self):
        return self.rules["min_bid"] if extremeness(self.mine) > 0.15 else None
