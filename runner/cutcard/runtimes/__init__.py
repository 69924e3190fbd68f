"""Turn a submission's files into a program that can be started."""

from .runtime import Runtime

__all__ = ["Runtime"]
