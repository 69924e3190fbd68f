"""Blackjack as a plugin: its options, its players, and the course of a match."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType

from cutcard.core import EVERYONE, Frame, Game, Play, Round, Setup, Table, Tell, Trial
from cutcard.games.decks import stacking_problems
from cutcard.sdk import BlackjackPlayer

from . import players
from .analysis import Analyst
from .picture import narrate, picture
from .round import BlackjackRound
from .rules import Rules
from .shoe import Shoe
from .trials import trials
from .values import SURRENDER


class Blackjack(Game):
    name = "blackjack"
    summary = "One deck against the dealer, with insurance, surrender, splits and doubles"
    min_seats = 1
    max_seats = 6
    default_rounds = 100
    default_chips = 1000
    unit = "chips"
    measures_luck = True
    missed_round = SURRENDER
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
        analyst = Analyst(table, shoe)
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
            seats = [s for s in table.seats if purses[s] >= least and s not in table.expelled]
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
        if setup.rules["max_bet"] is None and scoring != "per_bet":
            yield (
                "rules.max_bet",
                f"is needed for marks under `scoring: {scoring}`, or one lucky bet outweighs all "
                "skill. `scoring: per_bet` marks the play alone, and needs none",
            )

    def cautions(self, setup: Setup, scoring: str) -> Iterable[str]:
        if scoring == "per_bet" and not self.Rules(**setup.rules).refill:
            yield (
                "under `per_bet`, a player that goes broke loses half a bet for each round that "
                "it misses, so its bets still count; add `refill: true` to `rules`"
            )
        if scoring in ("wins", "rating"):
            yield (
                "counting wins suits Blackjack badly: a player that doubles its bet after each "
                "loss wins most matches by a chip. Use `scoring: per_bet` or `luck_adjusted`"
            )

    def least_bet(self, setup: Setup) -> float:
        return self.Rules(**setup.rules).min_bet

    def trials(self, setup: Setup) -> Iterable[Trial]:
        return trials(setup)

    def picture(self, table: Table, round: Round, names: Mapping[int, str]) -> Iterable[Frame]:
        return picture(table, round, names)

    def narrate(self, table: Table, round: Round, names: Mapping[int, str]) -> Iterable[str]:
        return narrate(round, names)
