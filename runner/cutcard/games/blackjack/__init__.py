"""Blackjack."""

from cutcard.core import Game, hookimpl

from .game import Blackjack

__all__ = ["Blackjack"]


@hookimpl
def cutcard_games() -> list[Game]:
    return [Blackjack()]
