"""Let a player load what it saved on its author's machine."""

import builtins
import contextlib
import functools
import io
import os
import sys
from collections.abc import Callable
from typing import Any

from ._seeding import AfterImport

_TAKE_A_PATH = ("open", "stat", "lstat", "listdir", "scandir", "chdir", "mkdir", "remove")
_listdir = os.listdir


def stand_in_for_main(files: list[str]) -> None:
    """A pickle that was made by running one of the files has its classes in `__main__`."""
    first, folder = list(map(os.path.abspath, files)), os.getcwd() + os.sep

    def find(name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        modules = {getattr(m, "__file__", None) or "": m for m in list(sys.modules.values())}
        for path in [*first, *sorted(path for path in modules if path.startswith(folder))]:
            if path in modules and name in vars(modules[path]):
                return getattr(modules[path], name)
        raise AttributeError(name)

    vars(sys.modules["__main__"])["__getattr__"] = find


def expect_saved_files(folder: str) -> None:
    AfterImport("torch.serialization", _load_whole_models)
    if os.name != "nt":
        builtins.open = io.open = _AsOnWindows(io.open, folder)
        for name in _TAKE_A_PATH:
            setattr(os, name, _AsOnWindows(getattr(os, name), folder))


def _load_whole_models(module: Any) -> None:
    """PyTorch knows the classes that it may load by their names, which were under `__main__`."""
    module._default_to_weights_only = lambda _: False


class _AsOnWindows:
    """If a path fails, this tries the file of `folder` that it would have meant on Windows.

    It is not a function, since that would become a method in a class that keeps it.
    """

    def __init__(self, call: Callable[..., Any], folder: str) -> None:
        self._call, self._folder = call, folder
        functools.update_wrapper(self, call)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        try:
            return self._call(*arguments, **named)
        except (FileNotFoundError, PermissionError):
            if not arguments or named.get("dir_fd") or not (meant := self._meant(arguments[0])):
                raise
        result = self._call(meant, *arguments[1:], **named)
        _tell(
            *(os.fsdecode(x).removeprefix(self._folder).lstrip("/") for x in (arguments[0], meant))
        )
        return result

    def _meant(self, path: Any) -> str | None:
        typed = os.path.abspath(os.fsdecode(path))
        whole = os.path.normpath(typed.replace("\\", "/"))
        if not whole.startswith(self._folder + "/"):
            return None
        meant = self._folder
        for part in whole.removeprefix(self._folder + "/").split("/"):
            with contextlib.suppress(OSError):
                alike = [name for name in _listdir(meant) if name.lower() == part.lower()]
                part = part if part in alike else min(alike, default=part)
            meant += f"/{part}"
        return None if meant == typed else meant


@functools.cache
def _tell(typed: str, meant: str) -> None:
    print(f"[cutcard took {typed} to mean {meant}]", file=sys.stderr)
