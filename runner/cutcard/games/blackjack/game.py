"""Blackjack as a plugin: its options, its players, and the course of a match."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Literal

from cutcard.core import EVERYONE, Game, Play, Round, Setup, Table, Tell, Trial
from cutcard.core.decks import stacking_problems
from cutcard.sdk import BlackjackPlayer

from . import players
from .narration import narrate
from .round import BlackjackRound
from .shoe import Shoe
from .trials import trials


class Blackjack(Game):
    name = "blackjack"
    summary = "One deck against the dealer, with insurance, surrender, splits and doubles"
    min_seats = 1
    max_seats = 6
    default_rounds = 100
    default_chips = 1000

    @dataclass(frozen=True)
    class Rules:
        min_bet: int = 1
        max_bet: int | None = None
        reshuffle_below: int = 26
        see_own_hole_card: bool = False
        split_aces: Literal["play_on", "one_card"] = "play_on"
        stacked_decks: Sequence[str] = ()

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
        purses = dict.fromkeys(table.seats, 2 * table.chips)  # in half chips
        least = 2 * table.rules.min_bet
        for _ in range(table.rounds):
            seats = [s for s in table.seats if purses[s] >= least and s not in table.expelled]
            if not seats:
                return
            number = table.begin_round()
            if shoe.prepare():
                yield Tell("notify_shuffle", {}, EVERYONE)
            yield Tell("notify_new_round", {"number": number}, EVERYONE)
            yield from BlackjackRound(table, shoe, purses).play(seats)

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

    def trials(self, setup: Setup) -> Iterable[Trial]:
        return trials(setup)

    def narrate(self, table: Table, round: Round, names: Mapping[int, str]) -> Iterable[str]:
        return narrate(table, round, names)
