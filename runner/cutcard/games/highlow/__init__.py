"""HighLow. A plugin may extend `HighLow` to replace its payout."""

from cutcard.core import Game, hookimpl

from .game import HighLow

__all__ = ["HighLow"]


@hookimpl
def cutcard_games() -> list[Game]:
    return [HighLow()]
