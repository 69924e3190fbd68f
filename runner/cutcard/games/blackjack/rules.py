"""Blackjack's options, as a league file gives them under `rules`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Rules:
    min_bet: int = 1
    max_bet: int | None = None
    reshuffle_below: int = 26
    see_own_hole_card: bool = False
    split_aces: Literal["play_on", "one_card"] = "play_on"
    refill: bool = False
    credit: bool = False  # whether a seat may bet, double, split and insure whatever it has lost
    stacked_decks: Sequence[str] = ()
