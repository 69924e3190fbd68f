"""These are now in `cutcard.files`."""

from cutcard.files import write_all, write_whole

__all__ = ["write_all", "write_whole"]
