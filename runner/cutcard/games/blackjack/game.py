"""Blackjack as a plugin: its options, its players, the course of a match, and its trials."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from cutcard.core import DECK, EVERYONE, Game, Play, Setup, Sparring, Table, Tell, Trial
from cutcard.core.game import every_seat
from cutcard.core.text import worded
from cutcard.games.decks import stacking_problems
from cutcard.sdk import BlackjackPlayer
from cutcard.sdk._cards import RANKS, SUITS

from . import players
from .picture import narrate, picture
from .round import POINTS, BlackjackRound, Rules, Shoe, is_blackjack
from .values import SURRENDER, RoundLuck, insurance_mistake, mistakes_of

_WORST_ROUND = 4.5  # in bets: insurance, a split and two doubles
# A name, and the cards: the seat's face-up one, the dealer's, its other, the dealer's, then draws.
_Case = tuple[str, str]
_RARE = [
    ("a pair of eights to split", "8C 6D 8D TH 3C 8H 2D 9S"),
    ("a pair of aces to split", "AC 5D AD TH KC AH 4D 6S"),
    ("a king and a ten, which may be split", "KC 6D TD 9H AC 5H"),
    ("insurance, and the dealer has Blackjack", "9C AS 7D KH"),
    ("insurance, and the dealer has soft 17", "5C AS 6D 6H 2C"),
    ("Blackjack for both", "AC AS KD QH"),
    ("Blackjack, and the offer to surrender", "AC TS KD 7H"),
    ("16 against a ten", "TC KS 6D 9H 5C"),
    ("11 to double", "6C 5S 5D TH AC"),
    ("a soft hand that turns hard", "AC 9S 2D 8H AD 3C 9D 2H"),
    ("a hand of many cards", "2C TS 2D 7H 2H 2S AC AD AH AS 3C 3D"),
]
_LAST_CHIP = [("one bet left, with a pair and insurance that it cannot afford", "8C AS 8D 9H")]
_HALF_CHIP = [
    ("one bet left, and Blackjack", "AC 9S KD 7H"),
    ("the odd chips that Blackjack paid", "5C TS 6D TH"),
]

# Hands that reach each total by drawing, from totals that nobody stands on. A29 and A2T start soft.
_DRAWN_HARD = "222 232 233 234 235 236 237 238 239 23T 232T 233T 234T 235T A29 A2T 23AT 2365"
_DRAWN_SOFT = "AAA A2A 22A 23A 24A 25A 233A 234A"
_SWEEP_ROUNDS = 850  # longer would save starts, but leave a heavy bettor too poor to double
_QUICK_SEATS = 2  # the hands are the player's own, so more rivals would only take time


class Blackjack(Game):
    name = "blackjack"
    summary = "One deck against the dealer, with insurance, surrender, splits and doubles"
    min_seats = 1
    max_seats = 6
    default_rounds = 100
    default_chips = 1000
    scoring_for_marks = "per_bet"
    unit = "chips"
    measures_luck = True
    missed_round = SURRENDER
    per_bet_rules: Mapping[str, Any] = {"refill": True, "credit": True}
    cost_unit = "of a bet"

    Rules = Rules
    secret_rules = ("stacked_decks",)
    player_class = BlackjackPlayer
    handout = "handout"
    builtins: Mapping[str, type[BlackjackPlayer]] = {
        "drone": players.Drone,
        "dealer": players.Dealer,
        "never_bust": players.NeverBust,
        "random": players.Random,
        "basic": players.Basic,
        "counter": players.Counter,
    }
    question_words: Mapping[str, str] = {
        "make_bet": "for its bet",
        "buy_insurance": "whether to insure",
        "do_surrender": "whether to surrender",
        "do_split": "whether to split",
        "do_double": "whether to double",
        "hit_me": "whether to hit",
    }
    narrate = staticmethod(narrate)
    picture = staticmethod(picture)

    def play(self, table: Table) -> Play:
        shoe = Shoe(table)
        purses = dict.fromkeys(table.seats, 2 * table.chips)  # in half chips
        least = 2 * table.rules.min_bet
        given = table.memo = dict.fromkeys(table.seats, table.chips)
        for _ in range(table.rounds):
            seated = [seat for seat in table.seats if seat not in table.expelled]
            refilled = [seat for seat in seated if table.rules.refill and purses[seat] < least]
            for seat in refilled:
                purses[seat] += 2 * table.chips
                given[seat] += table.chips
            seats = [seat for seat in seated if table.rules.credit or purses[seat] >= least]
            if not seats:
                return
            number = table.begin_round()
            for seat in refilled if table.watched else ():
                yield Tell("refill", {"seat": seat, "chips": table.chips}, to=())
            if shoe.prepare():
                yield Tell("notify_shuffle", {}, EVERYONE)
            yield Tell("notify_new_round", {"number": number}, EVERYONE)
            round = BlackjackRound(table, shoe, purses)
            yield from round.play(seats)
            _analyse(table, shoe, round)

    def forfeit(self, table: Table, won: float) -> float:
        if table.rules.credit:
            # Without a `max_bet` no score is the worst, but marks in chips need one.
            most: int = table.rules.max_bet or table.chips
            return won - _WORST_ROUND * most * (table.rounds - max(table.round, 1) + 1)
        if not table.rules.refill:
            return -table.chips
        given: int = table.memo[table.leaving] if table.round else table.chips
        return -given - table.chips * (table.rounds - max(table.round, 1))

    def check(self, setup: Setup) -> Iterable[tuple[str, str]]:
        rules = self.Rules(**setup.rules)
        if rules.min_bet < 1:
            yield "min_bet", "must be at least 1"
        if rules.max_bet is not None and rules.max_bet < rules.min_bet:
            yield "max_bet", f"must be at least min_bet, which is {rules.min_bet}"
        if setup.chips < rules.min_bet:
            yield "chips", f"must be at least min_bet, which is {rules.min_bet}, or nobody can bet"
        if not 0 <= rules.reshuffle_below <= 52:
            yield "reshuffle_below", "must be from 0 to 52"
        yield from stacking_problems(rules.stacked_decks)

    def check_scoring(self, setup: Setup, scoring: str) -> Iterable[tuple[str, str]]:
        rules = self.Rules(**setup.rules)
        if scoring in ("chips", "wins", "rating"):
            yield "scoring", worded("blackjack_scoring", scoring=scoring)
        elif scoring != "per_bet" and rules.max_bet is None:
            yield "rules.max_bet", worded("blackjack_needs_max_bet", scoring=scoring)

    def trials(self, setup: Setup) -> Iterator[Trial]:
        """Stacked decks put a player in the rare spots where bugs hide."""
        least = setup.rules["min_bet"]
        yield from every_seat(setup, Sparring(always={"make_bet": least}))
        yield from _sweep("stacked decks", setup, _RARE, setup.seats)
        for name, cases in [("the last chip", _LAST_CHIP), ("half a chip", _HALF_CHIP)]:
            yield _stacked(name, replace(setup, chips=least), cases)
        yield from _sweep("every hand", setup, _every_hand(), min(setup.seats, _QUICK_SEATS))


def _analyse(table: Table, shoe: Shoe, round: BlackjackRound) -> None:
    """Give the table the luck and the mistakes that it has asked for."""
    deck, boxes = shoe.before_round, round.boxes
    if table.wants_luck and not shoe.is_stacked:
        for seat, amount in RoundLuck(deck, boxes, round.dealer, table.rules).by_seat().items():
            table.add_luck(seat, amount)
    if not table.coached:
        return
    up, played_out = POINTS[round.dealer.cards[0]], not is_blackjack([round.dealer])
    for box in boxes:
        if box.seat in table.coached and box.seat not in table.expelled:
            found = list(mistakes_of(box, up, table.rules)) if played_out else []
            if box.insurance_offered and len(deck) >= 2 * len(boxes) + 2:
                unseen = shoe.never_shown + deck[: -len(boxes) - 1]
                if table.rules.see_own_hole_card:
                    unseen.remove(box.hands[-1].cards[len(box.hands) == 1])
                found.append(insurance_mistake(bool(box.insurance), unseen))
            for mistake in filter(None, found):
                table.add_mistake(box.seat, mistake)
    shoe.never_shown += [box.hands[0].cards[1] for box in boxes if box.surrendered]


def _sweep(name: str, setup: Setup, cases: Sequence[_Case], seats: int) -> Iterator[Trial]:
    """After a fault, play goes on at the league's own table, on which a player may rely."""
    for start in range(0, len(cases), _SWEEP_ROUNDS):
        part = cases[start : start + _SWEEP_ROUNDS]

        def retry(round: int, part: Sequence[_Case] = part) -> Iterator[Trial]:
            # With the round before, since its last events arrive with this one's first question.
            suspects = part[: max(round, 1)][-2:]
            for start in range(0, len(suspects), setup.rounds):
                yield _stacked(name, setup, suspects[start : start + setup.rounds])
            yield from _sweep(name, setup, part[max(round, 1) :], setup.seats)

        never_broke = replace(setup, seats=seats, rules=setup.rules | {"refill": True})
        yield replace(_stacked(name, never_broke, part), retry=retry)


def _stacked(name: str, setup: Setup, cases: Sequence[_Case]) -> Trial:
    """The player has seat 1, and the others stand."""
    decks = [_with_rivals(cards, setup.seats - 1) for _, cards in cases]
    rules = setup.rules | {"reshuffle_below": 52, "stacked_decks": decks}
    rivals = dict.fromkeys(Blackjack.question_words, False) | {"make_bet": setup.rules["min_bet"]}
    table = replace(setup, rounds=len(cases), rules=rules)
    return Trial(name, table, 1, Sparring(rivals), tuple(case for case, _ in cases))


def _with_rivals(cards: str, rivals: int) -> str:
    first, up, second, *rest = cards.split()
    spare = [card for card in reversed(DECK) if card not in cards]
    return " ".join([first, *spare[:rivals], up, second, *spare[rivals : 2 * rivals], *rest])


@cache
def _every_hand() -> list[_Case]:
    """The rarest come first, since a slow player may not get to the end, or a poor one split."""
    pairs = [rank + rank for rank in RANKS]
    others = ["".join(ranks) for ranks in itertools.permutations(RANKS, 2)]
    hands = pairs + _DRAWN_HARD.split() + _DRAWN_SOFT.split() + others
    return [_dealt(hand, up) for hand in hands for up in RANKS]


def _dealt(hand: str, up: str) -> _Case:
    hole = "9" if up != "9" else "8"  # so that the dealer has no Blackjack
    cards: list[str] = []
    for place, rank in enumerate([hand[0], up, hand[1], hole, *hand[2:]]):
        suits = SUITS[place % 4 :] + SUITS
        cards.append(next(rank + suit for suit in suits if rank + suit not in cards))
    return (f"{' '.join(hand)} against the dealer's {up}", " ".join(cards))
