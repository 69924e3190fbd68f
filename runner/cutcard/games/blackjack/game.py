"""Blackjack as a plugin: its options, its players, and the course of a match."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from types import MappingProxyType

from cutcard.core import EVERYONE, Game, Play, Round, Setup, Table, Tell, Trial
from cutcard.core.decks import stacking_problems
from cutcard.sdk import BlackjackPlayer

from . import players
from .analysis import Analyst
from .narration import narrate
from .round import BlackjackRound
from .rules import Rules
from .shoe import Shoe
from .trials import trials


class Blackjack(Game):
    name = "blackjack"
    summary = "One deck against the dealer, with insurance, surrender, splits and doubles"
    min_seats = 1
    max_seats = 6
    default_rounds = 100
    default_chips = 1000
    measures_luck = True
    cost_unit = "of a bet"

    Rules = Rules
    secret_rules = ("stacked_decks",)
    player_class = BlackjackPlayer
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

    def play(self, table: Table) -> Play:
        shoe = Shoe(table)
        analyst = Analyst(table, shoe)
        purses = dict.fromkeys(table.seats, 2 * table.chips)  # in half chips
        least = 2 * table.rules.min_bet
        for _ in range(table.rounds):
            seats = [s for s in table.seats if purses[s] >= least and s not in table.expelled]
            if not seats:
                return
            number = table.begin_round()
            shuffled = shoe.prepare()
            analyst.before(shuffled)
            if shuffled:
                yield Tell("notify_shuffle", {}, EVERYONE)
            yield Tell("notify_new_round", {"number": number}, EVERYONE)
            round = BlackjackRound(table, shoe, purses)
            yield from round.play(seats)
            analyst.after(round)

    def forfeit(self, table: Table, won: float) -> float:
        return -table.chips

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

    def check_for_grading(self, setup: Setup) -> Iterable[tuple[str, str]]:
        if setup.rules["max_bet"] is None:
            yield "rules.max_bet", "is needed for marks, or one lucky bet outweighs all skill"

    def trials(self, setup: Setup) -> Iterable[Trial]:
        return trials(setup)

    def narrate(self, table: Table, round: Round, names: Mapping[int, str]) -> Iterable[str]:
        return narrate(table, round, names)
