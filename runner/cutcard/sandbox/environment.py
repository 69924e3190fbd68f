"""The environment that players start with. It is fixed, so it leaks nothing and runs repeat."""

import os
import re
import site
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .readable import PACKAGE, PACKAGE_PARENT

_LISTED = Path(__file__).with_name("environment.txt").read_text("utf-8")
_FIXED = dict(re.findall(r"(?m)^(\w+)=(\S+)", _LISTED))
# Some machines cannot start Python or NumPy without these.
_INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "SYSTEMROOT")

# This has a program in Python run our `sitecustomize` first.
START_UP = {"PYTHONPATH": os.pathsep.join([os.path.join(PACKAGE, "sdk", "_site"), PACKAGE_PARENT])}

# For a child that Ctrl-C must not reach: it is the runner that decides what that ends.
APART: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    APART = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}


def common() -> dict[str, str]:
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    return inherited | _FIXED | {"PYTHONUSERBASE": site.getuserbase()}


def for_seat(folder: Path, tools: Sequence[str]) -> dict[str, str]:
    programs = [path for path in tools if os.path.basename(path) == "bin"]
    if sys.platform == "win32":  # where libraries are found by it too
        programs.append(os.environ.get("PATH", ""))
    return dict.fromkeys(("HOME", "TMPDIR", "TEMP", "TMP"), str(folder)) | {
        "PATH": os.pathsep.join([*programs, "/usr/local/bin", os.defpath]),
        "PYTHONDONTWRITEBYTECODE": "1",
        "USER": "player",  # since it cannot read the list of accounts
        "LOGNAME": "player",
    }


def python_running(module: str, call: str) -> list[str]:
    """A command that calls into `module` of this very copy of cutcard, however it was found."""
    # Importing makes no garbage, and looking for some would add a tenth to the time.
    code = (
        f"import sys; sys.path.insert(0, {PACKAGE_PARENT!r}); import cutcard; del sys.path[0]; "
        f"import gc; gc.disable(); import {module} as module; gc.freeze(); gc.enable(); "
        f"module.{call}"
    )
    return [sys.executable, "-P", "-c", code]
