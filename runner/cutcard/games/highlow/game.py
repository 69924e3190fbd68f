"""The rules of HighLow, in the order of the rule book."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from types import MappingProxyType

from cutcard.core import DECK, EVERYONE, YES_OR_NO, Ask, Game, Play, Setup, Table, Tell, WholeNumber
from cutcard.core.game import Sparring, Trial
from cutcard.core.picture import Frame
from cutcard.core.steps import Round
from cutcard.games.decks import stack, stacking_problems
from cutcard.sdk import HighLowPlayer
from cutcard.sdk._cards import CARDS

from .luck import DealLuck, Habits
from .picture import narrate, picture
from .players import Counter, Drone, Random, Swapper

ROUNDS_PER_DECK = 10
VALUES = {text: card.card_value for text, card in CARDS.items()}


class HighLow(Game):
    name = "highlow"
    summary = "Swap or keep one card, then bid that it is the highest or the lowest"
    min_seats = max_seats = 4
    default_rounds = 10
    default_chips = 0
    unit = "chips"
    measures_luck = True

    @dataclass(frozen=True)
    class Rules:
        min_bid: int = 3
        max_bid: int = 10
        quit_cost: int = 2
        stacked_decks: Sequence[str] = ()

    secret_rules = ("stacked_decks",)
    player_class = HighLowPlayer
    handout = "handout"
    builtins = MappingProxyType(
        {"drone": Drone, "random": Random, "swapper": Swapper, "counter": Counter}
    )
    filler = "drone"
    question_words = MappingProxyType({"make_move": "whether to swap", "make_bid": "for its bid"})

    def narrate(self, table: Table, round: Round, names: Mapping[int, str]) -> Iterable[str]:
        return narrate(table, round, names)

    def play(self, table: Table) -> Play:
        tops = iter(table.rules.stacked_decks)
        luck = DealLuck(partial(self.payout, rules=table.rules), table.rules.min_bid)
        for _ in range(table.rounds):
            number = table.begin_round()
            if number % ROUNDS_PER_DECK == 1:
                top = next(tops, "")
                deck = iter(stack(table.shuffled(DECK), top))
                yield Tell("notify_shuffle", {}, EVERYONE)
            yield Tell("notify_new_round", {"number": number}, EVERYONE)
            order = [(number - 1 + step) % 4 + 1 for step in range(4)]
            dealt = [next(deck) for _ in range(5)]
            if table.wants_luck and dealt[0] not in top.upper().split():
                for seat, amount in luck.by_seat(order, [VALUES[card] for card in dealt]).items():
                    table.add_luck(seat, amount)
            yield from self._play_round(table, order, dealt, luck.habits)

    def _play_round(
        self, table: Table, order: list[int], dealt: list[str], habits: Mapping[int, Habits]
    ) -> Play:
        rules = table.rules
        cards, face_up = dict(zip(order, dealt, strict=False)), dealt[-1]
        for seat in order:
            yield Tell("receive_card", {"card": cards[seat]}, seat)
        yield Tell("notify_dealer_card", {"card": face_up}, EVERYONE)

        for seat in order:
            swap = yield Ask(seat, "make_move", {}, YES_OR_NO, False)
            habits[seat].note_move(VALUES[cards[seat]], VALUES[face_up], swap)
            if swap:
                cards[seat], face_up = face_up, cards[seat]
                yield Tell("notify_swap", {"card": face_up, "seat": seat}, EVERYONE)
            else:
                yield Tell("notify_pass_by", {"seat": seat}, EVERYONE)

        bids: dict[int, int | None] = {}
        legal = WholeNumber(rules.min_bid, rules.max_bid, or_null=True)
        for seat in order:
            bids[seat] = yield Ask(seat, "make_bid", {}, legal, rules.min_bid)
            habits[seat].note_bid(bids[seat])
            yield Tell("notify_bid", {"bid": bids[seat], "seat": seat}, EVERYONE)

        for seat in order:
            if bids[seat] is not None:
                yield Tell("notify_card", {"card": cards[seat], "seat": seat}, EVERYONE)

        values = {seat: VALUES[card] for seat, card in cards.items()}
        changes = self.payout(values, bids, rules)
        for seat in order:
            table.pay(seat, changes[seat])
            yield Tell("notify_result", {"change": changes[seat], "seat": seat}, EVERYONE)

    def payout(
        self, values: Mapping[int, int], bids: Mapping[int, int | None], rules: Rules
    ) -> Mapping[int, int]:
        """Each seat's change in chips, from its card's value and its bid (None if it quit)."""
        staked = {seat: bid for seat, bid in bids.items() if bid is not None}
        if not staked:
            return dict.fromkeys(bids, 0)
        low, high = min(staked, key=values.__getitem__), max(staked, key=values.__getitem__)
        losers = [seat for seat in bids if seat not in (low, high)]
        changes = {seat: -staked.get(seat, rules.quit_cost) for seat in losers}
        pot = -sum(changes.values())
        low_share = 0 if low == high else pot * staked[low] // (staked[low] + staked[high])
        return changes | {low: low_share, high: pot - low_share}

    def forfeit(self, table: Table, won: float) -> float:
        rounds_lost = table.rounds - max(table.round, 1) + 1
        worst_round: int = max(table.rules.max_bid, table.rules.quit_cost)
        return won - rounds_lost * worst_round

    def check(self, setup: Setup) -> Iterable[tuple[str, str]]:
        rules = self.Rules(**setup.rules)
        if rules.min_bid < 1:
            yield "min_bid", "must be at least 1"
        if rules.max_bid < rules.min_bid:
            yield "max_bid", f"must be at least min_bid, which is {rules.min_bid}"
        if rules.quit_cost < 0:
            yield "quit_cost", "must be at least 0"
        yield from stacking_problems(rules.stacked_decks)

    def trials(self, setup: Setup) -> Iterable[Trial]:
        yield from super().trials(setup)
        short = replace(setup, rounds=min(setup.rounds, 4))
        quitters = Sparring(always={"make_bid": None, "make_move": True})
        yield Trial("everyone else swaps and quits", short, 4, quitters)
        ends = ["2C 3C 4C 5C AS", "6C 7C 8C AH 2D", "9C TC 8D JC 8H"]  # seat 1 gets 2C, AH, 8D
        stacked = replace(short, rules=setup.rules | {"stacked_decks": [" ".join(ends)]})
        yield Trial("the ends of the deck", stacked, 1, Sparring())

    def picture(self, table: Table, round: Round, names: Mapping[int, str]) -> Iterable[Frame]:
        return picture(table, round, names, is_our_payout=type(self).payout is HighLow.payout)
