"""Who meets whom."""

from .schedule import Field, Schedule

__all__ = ["Field", "Schedule"]
