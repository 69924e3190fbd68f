"""HighLow. A plugin may extend `HighLow` to replace its payout."""

from .game import HighLow

__all__ = ["HighLow"]
