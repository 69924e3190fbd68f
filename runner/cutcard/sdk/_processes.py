"""Make `multiprocessing` and `mmap` work in the sandbox, where there is no /dev/shm."""

import mmap
import os
import sys
from types import SimpleNamespace
from typing import Any

from ._imports import standard_modules
from ._seeding import AfterImport


def expect_processes() -> None:
    if sys.platform != "linux":
        return
    mmap.mmap = _Map  # type: ignore[misc]
    AfterImport("multiprocessing.context", _always_fork)
    AfterImport("multiprocessing.synchronize", _unnamed_semaphores)
    AfterImport("multiprocessing.heap", lambda module: module.Arena._dir_candidates.clear())
    AfterImport("multiprocessing.shared_memory", _names_in_own_folder)
    if cores := os.environ.get("PYTHON_CPU_COUNT"):  # which Python itself reads from 3.13
        os.cpu_count = lambda: int(cores)


class _Map(mmap.mmap):
    def __new__(cls, fileno: int, length: int, *more: Any, **named: Any) -> Any:
        try:
            return super().__new__(cls, fileno, length, *more, **named)
        except PermissionError:
            if fileno != -1:
                raise
            # Only a player with one process is refused, and that has nobody to share it with.
            return super().__new__(cls, -1, length, mmap.MAP_PRIVATE)


def _always_fork(module: Any) -> None:
    """A fresh Python would have neither our semaphores nor the player's modules as we load them."""
    module.SpawnContext.Process = module.ForkServerContext.Process = module.ForkProcess


def _unnamed_semaphores(module: Any) -> None:
    with standard_modules():
        import ctypes

    class Semaphore(module._multiprocessing.SemLock):  # type: ignore[misc]
        """It can be given the memory that it lies in, to keep."""

    def make(kind: int, value: int, most: int, *_: object) -> Any:
        if value < 0:
            raise ValueError("a semaphore cannot start below 0")
        memory = ctypes.c_char.from_buffer(_Map(-1, mmap.PAGESIZE))
        ctypes.CDLL(None).sem_init(ctypes.byref(memory), True, value)
        semaphore = Semaphore._rebuild(ctypes.addressof(memory), kind, most, None)
        semaphore.memory = memory
        return semaphore

    module._multiprocessing = SimpleNamespace(SemLock=make)


def _names_in_own_folder(module: Any) -> None:
    """The folder is deleted after the match, so no further process is needed to tidy up."""
    prefix = os.path.join(os.environ["HOME"], ".shared-")
    module.resource_tracker = SimpleNamespace(register=lambda *_: None, unregister=lambda *_: None)
    module._posixshmem = SimpleNamespace(
        shm_open=lambda name, flags, mode: os.open(prefix + name.lstrip("/"), flags, mode),
        shm_unlink=lambda name: os.unlink(prefix + name.lstrip("/")),
    )


def end_child(error: BaseException) -> None:
    """End a forked child as Python would have. It must not go on to answer for its parent."""
    status = error.code if isinstance(error, SystemExit) else 1
    if not isinstance(error, SystemExit):
        sys.excepthook(type(error), error, error.__traceback__)
    os._exit(status if isinstance(status, int) else status is not None)
