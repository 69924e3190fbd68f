"""Import libraries into a template, so that each child begins with them."""

import _thread
import contextlib
import gc
import importlib
import os
import signal
import sys
from typing import Any

from cutcard.sdk._libraries import the_seeder

from . import procfs

_NOT_FOR_PLAY = ("f2py", "testing", "tests", "datasets", "distutils", "conftest", "__main__")
_PATIENCE = 120  # seconds for one import, after which the alarm ends the template


def load(name: str, is_vouched_for: bool) -> dict[str, Any]:
    """Gives what a child will begin with: its modules, and the bytes of its data and its code.

    If it raises, the template is spoilt. Only cutcard's own modules are vouched for.
    """
    before = _not_copied()
    the_seeder().seed(0)
    signal.alarm(0 if is_vouched_for else _PATIENCE)
    package = importlib.import_module(name)
    # NumPy and scikit-learn load their parts only on demand, which would be in every match.
    for part in getattr(package, "__all__", ()) if hasattr(package, "__path__") else ():
        if part not in vars(package) and part not in _NOT_FOR_PLAY:
            with contextlib.suppress(Exception):
                importlib.import_module(f"{name}.{part}")
    signal.alarm(0)
    if not is_vouched_for and _not_copied() != before:
        raise RuntimeError(f"{name} would not be the same in a forked process")
    the_seeder().adopt_generators()
    if "tempfile" in sys.modules:
        sys.modules["tempfile"].tempdir = None  # type: ignore[attr-defined]
    gc.freeze()  # or a child's first collection would copy every page
    status = procfs.read("/proc/self/status")
    memory = [procfs.field(status, name) * 1024 for name in (b"RssAnon:", b"RssFile:")]
    return {"modules": [*{name.partition(".")[0] for name in sys.modules}], "memory": memory}


def _not_copied() -> object:
    """Its threads, open files and children, which a fork lacks, and the memory that they share."""
    children = procfs.read(f"/proc/self/task/{os.getpid()}/children")
    shared = procfs.read("/proc/self/maps").count(b" rw-s ")
    return _thread._count(), procfs.listing("/proc/self/fd"), children, shared
