"""The options, the deck and one round, in the order of the rule book.

Cards are their wire text, and money is in half chips.
"""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from cutcard.core import DECK, EVERYONE, YES_OR_NO, Ask, Play, Table, Tell, WholeNumber
from cutcard.games.decks import stack
from cutcard.sdk._cards import CARDS

POINTS = {text: card.points for text, card in CARDS.items()}
DEALER = 0


class Hand:
    __slots__ = ("cards", "double_offered", "hard", "has_ace", "stake", "total")

    def __init__(self, cards: Iterable[str] = (), stake: int = 0) -> None:
        self.cards: list[str] = []
        self.stake = stake
        self.hard = 0  # with every ace as 1
        self.total = 0
        self.has_ace = False
        self.double_offered = False
        for card in cards:
            self.add(card)

    def add(self, card: str) -> None:
        self.cards.append(card)
        points = POINTS[card]
        self.hard += points
        self.has_ace = self.has_ace or points == 1
        self.total = self.hard + 10 if self.has_ace and self.hard <= 11 else self.hard

    @property
    def soft(self) -> bool:
        return self.total != self.hard


def is_blackjack(hands: Sequence[Hand]) -> bool:
    """Of all of one seat's hands. Two cards that make 21 after a split are not Blackjack."""
    return len(hands) == 1 and hands[0].total == 21 and len(hands[0].cards) == 2


def dealer_hits(total: int, soft: bool) -> bool:
    return total < 17 or (total == 17 and soft)


def showdown(total: int, dealer_total: int) -> int:
    """1 for a win, 0 for a push and -1 for a loss, where neither side has Blackjack."""
    if total > 21:
        return -1
    if dealer_total > 21:
        return 1
    return (total > dealer_total) - (total < dealer_total)


def in_chips(halves: int) -> float:
    """A whole amount stays an int, so that it has no ".0" on the wire."""
    return halves / 2 if halves & 1 else halves >> 1


@dataclass(frozen=True)
class Rules:
    """The options, as a league file gives them under `rules`."""

    min_bet: int = 1
    max_bet: int | None = None
    reshuffle_below: int = 26
    see_own_hole_card: bool = False
    split_aces: Literal["play_on", "one_card"] = "play_on"
    refill: bool = False
    credit: bool = False  # whether a seat may bet, double, split and insure whatever it has lost
    stacked_decks: Sequence[str] = ()


class Shoe:
    """The deck, across rounds."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._tops = iter(table.rules.stacked_decks)
        self.cards: list[str] = []  # the next card is the last
        self._refills = 1  # any refill calls for a full shuffle, and so does the first round

    def prepare(self) -> bool:
        """Get ready for a round, and say whether that took a shuffle."""
        shuffles = self._refills > 0 or len(self.cards) < self._table.rules.reshuffle_below
        if shuffles:
            top = next(self._tops, "")
            deck = self._table.shuffled(DECK)
            self._deck = stack(deck, top) if top else deck
            self._by_chance = len(DECK) - len(top.split())
            self.cards[:] = reversed(self._deck)
            self.never_shown: list[str] = []  # surrendered cards
            self._refills = 0
        self._discards = self._deck[: len(DECK) - len(self.cards)]  # of earlier rounds
        self.before_round = self.cards[:]
        self.is_stacked = len(self.cards) > self._by_chance  # so the round is no matter of chance
        return shuffles

    def refill(self) -> None:
        """The deck ran out in mid-round: shuffle the discards, or else open another deck."""
        self._refills += 1
        self.cards[:] = self._table.shuffled(self._discards or DECK, "refill", self._refills)
        self._discards = []


@dataclass(slots=True)
class Box:
    """One seat's part in a round."""

    seat: int
    bet: int  # in whole chips
    free: int  # what it has not staked
    hands: list[Hand] = field(default_factory=list)
    insurance: int = 0
    surrendered: bool = False

    # For the analysis that follows the round.
    dealt: tuple[int, int] = (0, 0)  # the points of its first two cards
    insurance_offered: bool = False
    split_offered: bool = False

    def doubled(self, hand: Hand) -> bool:
        return hand.stake > 2 * self.bet


def _show(card: str, seat: int, hand: int = 0) -> Tell:
    return Tell("notify_card", {"card": card, "seat": seat, "hand": hand}, EVERYONE)


def _announce(action: str, box: Box) -> Tell:
    return Tell("notify_action", {"action": action, "seat": box.seat}, EVERYONE)


class BlackjackRound:
    def __init__(self, table: Table, shoe: Shoe, purses: dict[int, int]) -> None:
        self._table = table
        self._rules = table.rules
        self._shoe = shoe
        self._purses = purses
        self.boxes: list[Box] = []
        self.dealer = Hand()

    def play(self, seats: list[int]) -> Play:
        boxes, dealer = self.boxes, self.dealer
        yield from self._take_bets(seats)
        hands = [(box.seat, box.hands[0]) for box in boxes] + [(DEALER, dealer)]
        for seat, hand in hands:
            yield _show((yield from self._draw(hand)), seat)
        for _, hand in hands:
            yield from self._draw(hand)
        for box in boxes:
            first, second = box.hands[0].cards
            box.dealt = (POINTS[first], POINTS[second])

        for box in boxes if POINTS[dealer.cards[0]] == 1 else ():
            cost = box.bet  # half the bet
            box.insurance_offered = box.free >= cost
            if box.insurance_offered and (yield self._ask_before_turn(box, "buy_insurance")):
                box.insurance = cost
                box.free -= cost
                yield _announce("insure", box)

        dealer_blackjack = dealer.total == 21
        for box in boxes:
            if not dealer_blackjack and (yield self._ask_before_turn(box, "do_surrender")):
                box.surrendered = True
                yield _announce("surrender", box)

        for box in boxes:
            if not box.surrendered:
                yield _show(box.hands[0].cards[1], box.seat)
                if not dealer_blackjack:
                    yield from self._play_box(box)

        yield _show(dealer.cards[1], DEALER)
        while dealer_hits(dealer.total, dealer.soft):
            yield _show((yield from self._draw(dealer)), DEALER)

        for box in boxes:
            change = self._winnings(box, dealer_blackjack)
            self._purses[box.seat] += change
            self._table.pay(box.seat, change / 2)
            yield Tell("notify_result", {"change": in_chips(change), "seat": box.seat}, EVERYONE)

    def _take_bets(self, seats: list[int]) -> Play:
        least, limit, credit = self._rules.min_bet, self._rules.max_bet, self._rules.credit
        for seat in seats:
            purse = max(self._purses[seat], 2 * self._table.chips) if credit else self._purses[seat]
            most = purse // 2 if limit is None else min(purse // 2, limit)
            view = {"chips": in_chips(purse), "min_bet": least, "max_bet": most}
            bet = yield Ask(seat, "make_bet", view, WholeNumber(least, most), least)
            self._table.stake(seat, bet)
            # Insurance, a split and two doubles come to seven halves of the bet.
            free = max(purse - 2 * bet, 7 * bet if credit else 0)
            self.boxes.append(Box(seat, bet, free, [Hand(stake=2 * bet)]))
            yield Tell("notify_bet", {"bet": bet, "seat": seat}, EVERYONE)

    def _play_box(self, box: Box) -> Play:
        stake = 2 * box.bet
        first, second = box.hands[0].cards
        box.split_offered = POINTS[first] == POINTS[second] and box.free >= stake
        if box.split_offered and (yield self._ask(box, "do_split", [first, second])):
            box.free -= stake
            box.hands = [Hand([first], stake), Hand([second], stake)]
            yield _announce("split", box)
            for index, hand in enumerate(box.hands):
                yield _show((yield from self._draw(hand)), box.seat, index)
            if POINTS[first] == 1 and self._rules.split_aces == "one_card":
                return

        for index, hand in enumerate(box.hands):
            hand.double_offered = hand.total < 21 and box.free >= stake
            if hand.double_offered and (yield self._ask(box, "do_double", hand.cards[:])):
                box.free -= stake
                hand.stake += stake
                yield _announce("double", box)
                yield _show((yield from self._draw(hand)), box.seat, index)
                continue
            while hand.total < 21:
                if not (yield self._ask(box, "hit_me", hand.cards[:])):
                    yield _announce("stand", box)
                    break
                yield _announce("hit", box)
                yield _show((yield from self._draw(hand)), box.seat, index)

    def _winnings(self, box: Box, dealer_blackjack: bool) -> int:
        stake = 2 * box.bet
        if dealer_blackjack:
            return 2 * box.insurance - (0 if is_blackjack(box.hands) else stake)
        if box.surrendered:
            won = -stake // 2
        elif is_blackjack(box.hands):
            won = stake * 3 // 2
        else:
            won = sum([hand.stake * showdown(hand.total, self.dealer.total) for hand in box.hands])
        return won - box.insurance

    def _draw(self, hand: Hand) -> Generator[Tell, Any, str]:
        if not self._shoe.cards:
            self._shoe.refill()
            yield Tell("notify_shuffle", {}, EVERYONE)
        card = self._shoe.cards.pop()
        hand.add(card)
        return card

    def _ask_before_turn(self, box: Box, question: str) -> Ask:
        """A question asked while the seat's second card is still face down."""
        visible = 2 if self._rules.see_own_hole_card else 1
        return self._ask(box, question, box.hands[0].cards[:visible])

    def _ask(self, box: Box, question: str, cards: list[str]) -> Ask:
        up = self.dealer.cards[0]
        view = {"hand": cards, "dealer": up, "bet": box.bet, "chips": in_chips(box.free)}
        return Ask(box.seat, question, view, YES_OR_NO, False)
