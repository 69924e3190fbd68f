"""Adjust Python's libraries, so that a player works as it did at home and its play repeats."""

import builtins
import contextlib
import functools
import io
import mmap
import os
import random
import sys
from collections.abc import Callable
from importlib.machinery import PathFinder
from types import SimpleNamespace
from typing import Any

from ._imports import standard_modules

_SEED_AS_GIVEN = random.Random.seed
_TAKE_A_PATH = ("open", "stat", "lstat", "listdir", "scandir", "chdir", "mkdir", "remove")
_listdir = os.listdir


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
        self._hooks = [AfterImport("numpy.random", self._numpy), AfterImport("torch", self._torch)]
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
        for hook in self._hooks:
            hook.again()

    def _numpy(self, module: Any) -> None:
        # A player's own module may have a library's name.
        if (seed := self._seed) is not None and hasattr(module, "bit_generator"):
            words = [seed >> shift & 0xFFFFFFFF for shift in range(0, seed.bit_length(), 32)]
            module.seed(words if seed >> 32 else seed)  # it takes a long seed in words
            module.bit_generator.randbits = self._fresh.getrandbits  # as in default_rng()

    def _torch(self, module: Any) -> None:
        if self._seed is not None and hasattr(module, "manual_seed"):
            module.manual_seed(self._seed % 2**64)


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
        names = (os.fsdecode(path).removeprefix(self._folder) for path in (arguments[0], meant))
        _tell(*(name.lstrip("/") for name in names))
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
