"""The older names of what is now in `keys` and `values`."""

from typing import Any

from .keys import key
from .values import Text, path_from

__all__ = ["Text", "key", "later", "path_from"]


def later(meaning: str, alias: str) -> Any:
    return key(meaning, ..., alias=alias)
