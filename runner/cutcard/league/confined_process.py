"""The process in which a stored plugin runs. `confined` starts it, and trusts nothing from it."""

import base64
import contextlib
import dataclasses
import io
import json
import os
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cutcard.core.text import CutcardError
from cutcard.files import write_all
from cutcard.match.spec import Terms
from cutcard.plugins import Registry
from cutcard.programs.intake.files import Files

Registry()  # installed plugins may lie where it cannot read, once it is confined


def main(_: list[str]) -> None:
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "w")  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    thing = None
    for line in requests:
        request, result, error = pickle.loads(base64.b64decode(line)), None, None
        printed = io.StringIO()
        try:
            if thing is None:
                thing = _load(*request)
            else:
                function, arguments = request
                with contextlib.redirect_stdout(printed):
                    result = function(thing, *arguments)
        except CutcardError as failure:
            error = str(failure)
        except Exception as failure:
            error = f"the plugin in these results failed: {failure!r}"
        reply = json.dumps([result, error, printed.getvalue()], default=dataclasses.asdict)
        print(reply, file=replies, flush=True)


def _load(load: Callable[[Terms], Any], terms: Terms, files: list[Files]) -> Any:
    """A plugin may look for its data beside itself, or in the working folder."""
    plugins = []
    for number, (plugin, own) in enumerate(zip(terms.plugins, files, strict=True)):
        for folder in (Path.cwd(), home := Path.cwd() / f".plugin{number}"):
            write_all(folder, own)
        plugins.append(dataclasses.replace(plugin, path=str(home / f"{plugin.name}.py")))
    return load(dataclasses.replace(terms, plugins=tuple(plugins)))
