"""Run a cut of a plugin, to learn what its top-level names hold in the end."""

from __future__ import annotations

import contextlib
import io
import sys
from types import FunctionType, ModuleType
from typing import Any

_CONTEXT = ("__builtins__", "__file__", "__name__", "__package__")


def values_of(source: str, module: str) -> dict[str, Any]:
    """It is run as if it were `module`. Nothing is left of a cut that fails."""
    names = {key: vars(sys.modules[module]).get(key) for key in _CONTEXT}
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            exec(compile(source, "<cut>", "exec", dont_inherit=True), names)
    except Exception:
        return {}
    return {name: value for name, value in names.items() if not name.startswith("__")}


def state_of(value: Any, module: str, within: tuple[int, ...] = ()) -> object:
    """Equal for values that two runs made alike."""
    is_code = isinstance(value, type | FunctionType | ModuleType)
    if id(value) in within or (is_code and getattr(value, "__module__", None) != module):
        return getattr(value, "__name__", "itself")
    if isinstance(value, set | frozenset):
        return sorted(repr(state_of(each, module)) for each in value)
    if isinstance(value, FunctionType):
        parts = [value.__qualname__, value.__defaults__, vars(value)]
    elif isinstance(value, dict):
        parts = [*value, *value.values()]
    elif isinstance(value, list | tuple):
        parts = list(value)
    elif hasattr(value, "__dict__"):
        parts = [each for each in vars(value).items() if not each[0].startswith(("__", "_abc"))]
    else:
        return value.tobytes() if hasattr(value, "tobytes") else repr(value).partition(" at 0x")[0]
    return [state_of(each, module, (*within, id(value))) for each in parts]
