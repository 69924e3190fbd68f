"""What a plugin imports to host a course's own engine."""

from cutcard.match.hosted.game import HostedGame, NoAnswer, Program

__all__ = ["HostedGame", "NoAnswer", "Program"]
