"""Seed `random`, and the libraries that have generators of their own."""

from __future__ import annotations

import random
from typing import Any

from ._libraries import AfterImport

_SEED_AS_GIVEN = random.Random.seed


class Seeder:
    def __init__(self) -> None:
        self._seed: int | None = None
        self._fresh = random.Random(0)  # in place of the system, for a generator without a seed
        self._libraries = [
            AfterImport("numpy.random", self._numpy),
            AfterImport("torch", self._torch),
        ]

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
