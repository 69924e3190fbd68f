"""Adjust a library when it is imported, since importing it for everyone would be slow."""

from __future__ import annotations

import _thread
import sys
from collections.abc import Callable
from importlib.machinery import PathFinder
from types import SimpleNamespace
from typing import Any


class AfterImport:
    """Calls `adjust` with a module now, if it is there, and whenever it is imported."""

    def __init__(self, name: str, adjust: Callable[[Any], None]) -> None:
        self._name, self._adjust = name, adjust
        sys.meta_path.insert(0, self)
        self.again()

    def again(self) -> None:
        if self._name in sys.modules:
            self._adjust(sys.modules[self._name])

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        spec: Any = PathFinder.find_spec(name, path) if name == self._name else None
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_adjust(module: Any) -> None:
                execute(module)
                self._adjust(module)

            spec.loader.exec_module = execute_and_adjust
        return spec


def allow_thread_pools() -> None:
    """ThreadPool starts only threads, but makes a lock for processes, which the sandbox refuses."""

    def adjust(module: Any) -> None:
        from multiprocessing.queues import SimpleQueue

        context: Any = SimpleNamespace(Lock=_thread.allocate_lock)
        context.SimpleQueue = lambda: SimpleQueue(ctx=context)
        set_up = module.ThreadPool._setup_queues

        def set_up_for_threads(pool: Any) -> None:
            pool._ctx = context
            set_up(pool)

        module.ThreadPool._setup_queues = set_up_for_threads

    AfterImport("multiprocessing.pool", adjust)
