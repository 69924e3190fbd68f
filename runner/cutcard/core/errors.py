"""The errors that stop a command. A player's error is a fault instead, and is in `faults`."""

from collections.abc import Iterable


class CutcardError(Exception):
    """An error whose message is complete as it stands, so that no traceback is needed."""


class ConfigError(CutcardError):
    """The command line or the league file is wrong. Raised before any match."""


class RunnerError(CutcardError):
    """The runner, the machine or a plugin failed."""


class DiskFull(RunnerError):
    """Players cannot have the room that they are allowed, so no match can be trusted."""


class GameError(RunnerError):
    """A game failed in one match. The other matches still count."""

    def __init__(self, message: str, seats: Iterable[int] = ()) -> None:
        super().__init__(message)
        self.seats = list(seats)  # that may have caused it; if there are none, any may have
        self.answers = ""  # that the players had given, which another try must use
