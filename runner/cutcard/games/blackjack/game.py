"""Blackjack as a plugin: its options, its players, and the course of a match."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType

from cutcard.core import EVERYONE, Frame, Game, Play, Round, Setup, Table, Tell, Trial
from cutcard.games.decks import stacking_problems
from cutcard.sdk import BlackjackPlayer

from . import players
from .luck import RoundLuck
from .picture import narrate, picture
from .round import POINTS, BlackjackRound, Rules, Shoe, is_blackjack
from .trials import trials
from .values import SURRENDER, insurance_mistake, mistakes_of

_WORST_ROUND = 4.5  # in bets: insurance, a split and two doubles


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
    per_bet_rules = MappingProxyType({"refill": True, "credit": True})
    cost_unit = "of a bet"

    Rules = Rules
    secret_rules = ("stacked_decks",)
    player_class = BlackjackPlayer
    handout = "handout"
    builtins = MappingProxyType(
        {
            "drone": players.Drone,
            "dealer": players.Dealer,
            "never_bust": players.NeverBust,
            "random": players.Random,
            "basic": players.Basic,
            "counter": players.Counter,
        }
    )
    question_words = MappingProxyType(
        {
            "make_bet": "for its bet",
            "buy_insurance": "whether to insure",
            "do_surrender": "whether to surrender",
            "do_split": "whether to split",
            "do_double": "whether to double",
            "hit_me": "whether to hit",
        }
    )

    def play(self, table: Table) -> Play:
        shoe = Shoe(table)
        analyst = _Analyst(table, shoe)
        purses = dict.fromkeys(table.seats, 2 * table.chips)  # in half chips
        least = 2 * table.rules.min_bet
        given = table.memo = dict.fromkeys(table.seats, table.chips)
        for _ in range(table.rounds):
            refilled = []
            for seat in table.seats:
                if table.rules.refill and purses[seat] < least and seat not in table.expelled:
                    purses[seat] += 2 * table.chips
                    given[seat] += table.chips
                    refilled.append(seat)
            seated = [seat for seat in table.seats if seat not in table.expelled]
            seats = [seat for seat in seated if table.rules.credit or purses[seat] >= least]
            if not seats:
                return
            number = table.begin_round()
            for seat in refilled if table.watched else ():
                yield Tell("refill", {"seat": seat, "chips": table.chips}, to=())
            shuffled = shoe.prepare()
            analyst.before(shuffled)
            if shuffled:
                yield Tell("notify_shuffle", {}, EVERYONE)
            yield Tell("notify_new_round", {"number": number}, EVERYONE)
            round = BlackjackRound(table, shoe, purses)
            yield from round.play(seats)
            analyst.after(round)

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
            yield (
                "scoring",
                f"`{scoring}` cannot give marks in Blackjack, since a player that raises its bets "
                "until it is ahead nearly always wins a little. Use `scoring: per_bet` to mark "
                "the play, or `scoring: luck_adjusted` to mark the betting too",
            )
        elif scoring != "per_bet" and rules.max_bet is None:
            yield (
                "rules.max_bet",
                f"is needed for marks under `scoring: {scoring}`, or one lucky bet outweighs all "
                "skill. `scoring: per_bet` marks the play alone, and needs none",
            )

    def trials(self, setup: Setup) -> Iterable[Trial]:
        return trials(setup)

    def picture(self, table: Table, round: Round, names: Mapping[int, str]) -> Iterable[Frame]:
        return picture(table, round, names)

    def narrate(self, table: Table, round: Round, names: Mapping[int, str]) -> Iterable[str]:
        return narrate(round, names)


class _Analyst:
    """After each round, it gives the table the luck and the mistakes that it has asked for."""

    def __init__(self, table: Table, shoe: Shoe) -> None:
        self._table = table
        self._shoe = shoe
        self._never_shown: list[str] = []  # surrendered cards, since the shuffle

    def before(self, shuffled: bool) -> None:
        self._deck = self._shoe.cards[:]
        self._stacked = self._shoe.is_stacked  # then the cards are no matter of chance
        if shuffled:
            self._never_shown.clear()

    def after(self, round: BlackjackRound) -> None:
        table = self._table
        if table.wants_luck and not self._stacked:
            luck = RoundLuck(self._deck, round.boxes, round.dealer, table.rules).by_seat()
            for seat, amount in luck.items():
                table.add_luck(seat, amount)
        if not table.coached:
            return
        up = POINTS[round.dealer.cards[0]]
        played_out = not is_blackjack([round.dealer])
        for box in round.boxes:
            if box.seat in table.coached and box.seat not in table.expelled:
                found = list(mistakes_of(box, up, table.rules)) if played_out else []
                if box.insurance_offered and len(self._deck) >= 2 * len(round.boxes) + 2:
                    unseen = self._never_shown + self._deck[: -len(round.boxes) - 1]
                    if table.rules.see_own_hole_card:
                        unseen.remove(box.hands[-1].cards[len(box.hands) == 1])
                    found.append(insurance_mistake(bool(box.insurance), unseen))
                for mistake in filter(None, found):
                    table.add_mistake(box.seat, mistake)
        self._never_shown += [box.hands[0].cards[1] for box in round.boxes if box.surrendered]
