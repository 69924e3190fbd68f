"""Seed `random`, and the libraries that have generators of their own."""

import os
import random
import sys
from collections.abc import Callable
from importlib.machinery import PathFinder
from typing import Any

_SEED_AS_GIVEN = random.Random.seed


class AfterImport:
    """Calls `adjust` with a module now, if it is there, and whenever it is imported.

    Importing a library for everyone would be slow.
    """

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


class Seeder:
    def __init__(self) -> None:
        self._seed: int | None = None
        self._fresh = random.Random(0)  # in place of the system, for a generator without a seed
        self._libraries = [
            AfterImport("numpy.random", self._numpy),
            AfterImport("torch", self._torch),
        ]
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_parent=self._fresh.random, after_in_child=self._reseed)

    def _reseed(self) -> None:
        """Python gives each child's `random` a seed from the system. Ours differ, but repeat."""
        self._fresh.seed(self._fresh.getrandbits(128))
        random.seed()

    def seed(self, seed: int) -> None:
        def seed_or_draw(generator: random.Random, a: Any = None, version: int = 2) -> None:
            _SEED_AS_GIVEN(generator, self._fresh.getrandbits(128) if a is None else a, version)

        self._seed = seed
        self._fresh.seed(seed + 2**256)  # another stream than `random`'s own
        random.Random.seed = seed_or_draw  # type: ignore[method-assign, assignment]
        random.seed = vars(random)["_inst"].seed
        random.seed(seed)
        for library in self._libraries:
            library.again()

    def _numpy(self, module: Any) -> None:
        # A player's own module may have a library's name.
        if (seed := self._seed) is not None and hasattr(module, "bit_generator"):
            words = [seed >> shift & 0xFFFFFFFF for shift in range(0, seed.bit_length(), 32)]
            module.seed(words if seed >> 32 else seed)  # it takes a long seed in words
            module.bit_generator.randbits = self._fresh.getrandbits  # as in default_rng()

    def _torch(self, module: Any) -> None:
        if self._seed is not None and hasattr(module, "manual_seed"):
            module.manual_seed(self._seed % 2**64)
