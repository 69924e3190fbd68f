"""Turn stored matches into standings."""

from .scoring import Scoring

__all__ = ["Scoring"]
