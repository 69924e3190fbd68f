"""A hosted game with its players in the engine's own process, as the course would run it.

Nothing confines them, so this is only for the teacher's own.
"""

import contextlib
import os
import random
import re
import sys
from collections.abc import Iterator
from functools import reduce
from importlib import import_module, util
from pathlib import Path
from typing import Any, NoReturn

from cutcard.match.python_engine import run_game
from cutcard.match.python_engine.channel import Channel
from cutcard.match.python_engine.seats import EngineSeat
from cutcard.sdk._clock import Clock
from cutcard.sdk._libraries import Seeder
from cutcard.sdk._loader import _subclass_in

_TAP = "_cutcard_tap"
_GENERATORS = {
    "random": ("getstate", "setstate"),
    "numpy.random": ("get_state", "set_state"),
    "torch": ("get_rng_state", "set_rng_state"),
}


class _Surroundings:
    """What a process has only one of, and each player would have to itself in the sandbox."""

    def __init__(self) -> None:
        self._folder = os.getcwd()
        loaded = {
            sys.modules[name]: ways for name, ways in _GENERATORS.items() if name in sys.modules
        }
        self._states = [(getattr(x, put), getattr(x, get)()) for x, (get, put) in loaded.items()]
        names = [(sys, "path"), (sys, "meta_path"), (random, "seed"), (random.Random, "seed")]
        names += [(x.bit_generator, "randbits") for x in loaded if hasattr(x, "bit_generator")]
        self._values = [(owner, name, getattr(owner, name)) for owner, name in names]

    def restore(self) -> None:
        os.chdir(self._folder)
        for put, state in self._states:
            put(state)
        for each in self._values:
            setattr(*each)


class DirectSeat(EngineSeat):
    def __init__(self, number: int, channel: Channel) -> None:
        super().__init__(number, channel)
        self._folder, files, seed = channel.start["players"][number - 1]
        self._files = {re.sub(r"(/__init__)?\.py$", "", x).replace("/", "."): x for x in files}
        self._modules: dict[str, Any] = {}  # those that it has imported from its folder
        self._clock, self._is_inside = Clock(channel.start["limits"]), False
        engines = _Surroundings()
        sys.path, sys.meta_path = [self._folder, *sys.path], [self, *sys.meta_path]
        os.chdir(self._folder)
        Seeder().seed(seed)
        self._own = _Surroundings()
        engines.restore()
        with self._inside():
            vars(import_module(_TAP))["around"] = self._inside

    def ask(self, action: str, target: Any, name: str, args: Any = (), kwargs: Any = None) -> Any:
        """Only `call` and `make` come here, since what they give is the real object."""
        with self._inside():
            function: Any = reduce(getattr, name.split("."), import_module(target))
            if action == "make":
                for module in self._files:
                    import_module(module)
                function = _subclass_in([*self._files.values()], function, "", [])
            return function(*args, **kwargs)

    def time_left(self) -> float:
        return float(self.channel.start["limits"]["match"])

    def find_spec(self, name: str, path: object, target: object = None) -> Any:
        """Its own file, even in a package that the engine has imported from the handout."""
        file = self._files.get(name)
        return file and util.spec_from_file_location(name, Path(self._folder, file))

    @contextlib.contextmanager
    def _inside(self) -> Iterator[None]:
        if self._is_inside:
            yield
            return
        names, folder = {*self._files, *self._modules}, self._folder
        engines, hidden = _Surroundings(), {x: sys.modules.pop(x) for x in names & {*sys.modules}}
        sys.modules.update(self._modules)
        self._own.restore()
        self._clock.begin()
        self._is_inside = True
        try:
            yield
        finally:
            files = {name: str(getattr(x, "__file__", "")) for name, x in list(sys.modules.items())}
            self._modules = {x: sys.modules.pop(x) for x in files if files[x].startswith(folder)}
            self._own, self._is_inside = _Surroundings(), False
            sys.modules.update(hidden)
            engines.restore()


def main(arguments: list[str]) -> NoReturn:
    """The arguments are the players' folders."""
    # A generator must be there from the start, for each player to have a state of its own.
    files = (x for folder in arguments for x in Path(folder).rglob("*.py") if x.stem != _TAP)
    sources = b"".join(map(Path.read_bytes, files))
    for name in _GENERATORS:
        if (package := name.partition(".")[0]).encode() in sources and util.find_spec(package):
            import_module(name)
    run_game.main(arguments, DirectSeat)


if __name__ == "__main__":
    main(sys.argv[1:])
