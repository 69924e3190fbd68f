"""What a plugin imports to host a course's own engine."""

from cutcard.match.hosted.game import HostedGame, NoAnswer
from cutcard.match.hosted.program import Program

__all__ = ["HostedGame", "NoAnswer", "Program"]
