"""The older home of `path_from`."""

from .values import path_from

__all__ = ["path_from"]
