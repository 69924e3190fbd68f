"""Run `python FILE ...` in a Python that has started already, and end as that command would."""

import atexit
import contextlib
import gc
import io
import os
import sys
from types import ModuleType
from typing import NoReturn

from ._libraries import expect_processes, expect_saved_files, the_seeder


def main(command: list[str]) -> NoReturn:
    sys.argv, path, ours = command[1:], os.path.abspath(command[1]), {*sys.modules} - {"__main__"}
    sys.path.insert(0, os.path.dirname(path))
    the_seeder().seed(int.from_bytes(os.urandom(16)))  # or every fork would draw the same numbers
    expect_processes()
    expect_saved_files(os.getcwd())
    status = _run(path)
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    # Python would take everything apart, which in a fork means copying every page of it.
    for file in [sys.stdout, *(x for x in gc.get_objects() if issubclass(type(x), io.IOBase))]:
        with contextlib.suppress(Exception):
            file.flush()
    for name in sys.modules.keys() - ours:
        del sys.modules[name]
    gc.collect()
    os._exit(status)


def _run(path: str) -> int:
    module = sys.modules["__main__"] = ModuleType("__main__")
    module.__file__ = path
    try:
        with open(path, "rb") as file:
            code = compile(file.read(), path, "exec")
        exec(code, vars(module))
    except SystemExit as leaving:
        if isinstance(leaving.code, int | None):
            return (leaving.code or 0) & 0xFF
        print(leaving.code, file=sys.stderr)
        return 1
    except BaseException as error:
        frames = error.__traceback__ and error.__traceback__.tb_next  # without our own
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        return 1
    return 0
