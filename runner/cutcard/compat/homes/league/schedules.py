"""An older home of these names, which plugins may import them from."""

from cutcard.schedules import Field, Schedule

__all__ = ["Field", "Schedule"]
