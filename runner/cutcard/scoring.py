"""What a plugin imports to add a scoring."""

from cutcard.league.scoring.scoring import Scoring

__all__ = ["Scoring"]
