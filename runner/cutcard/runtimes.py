"""What a plugin imports to add a language."""

from cutcard.programs.builder import Runtime

__all__ = ["Runtime"]
