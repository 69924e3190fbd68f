"""Blackjack."""

from .game import Blackjack

__all__ = ["Blackjack"]
