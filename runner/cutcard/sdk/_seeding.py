"""Seed `random`, and the libraries that have generators of their own."""

from __future__ import annotations

import random
import sys
from typing import Any

_SEEDED = {"numpy.random": "seed", "torch": "manual_seed"}


class Seeder:
    """A library is seeded when it is imported, since importing it for everyone would be slow."""

    def __init__(self) -> None:
        self._seed = 0
        sys.meta_path.insert(0, self)

    def seed(self, seed: int) -> None:
        self._seed = seed
        random.seed(seed)
        for name in _SEEDED.keys() & sys.modules.keys():
            self._seed_library(sys.modules[name])

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        if name not in _SEEDED:
            return None
        from importlib.machinery import PathFinder

        spec: Any = PathFinder.find_spec(name, path)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_seed(module: Any) -> None:
                execute(module)
                self._seed_library(module)

            spec.loader.exec_module = execute_and_seed
        return spec

    def _seed_library(self, module: Any) -> None:
        seed: Any = self._seed
        if seed >> 32:  # NumPy takes a long seed in words, and PyTorch takes only 64 bits
            words = [seed >> shift & 0xFFFFFFFF for shift in range(0, seed.bit_length(), 32)]
            seed = seed % 2**64 if module.__name__ == "torch" else words
        # A player's own module may have a library's name.
        if set_seed := getattr(module, _SEEDED[module.__name__], None):
            set_seed(seed)
