"""What a plugin imports to add a schedule."""

from cutcard.league.schedules.schedule import Field, Schedule

__all__ = ["Field", "Schedule"]
