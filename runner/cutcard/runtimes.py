"""What a plugin imports to add a language."""

from cutcard.programs.runtime import Runtime

__all__ = ["Runtime"]
