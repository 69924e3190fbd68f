"""Use a results folder's game or scoring, when it comes from a plugin that is stored there.

Anyone may have made the folder, so the plugin runs in the sandbox, in `confined_process`. Our
requests are pickled, but its replies are JSON, and are checked against the types that we expect.
"""

import base64
import functools
import json
import os
import pickle
import site
import sys
import tempfile
import weakref
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar, cast, get_type_hints

from pydantic import TypeAdapter

from cutcard.cache import code_version
from cutcard.core.text import ConfigError, RunnerError, printable, worded
from cutcard.match.spec import MB, Terms
from cutcard.plugins import game_of, stored_files, was_loaded_here
from cutcard.sandbox.clock import Allowance, Conversation, Ended, LineTooLong, Overrun
from cutcard.sandbox.process import Caps, Launch
from cutcard.sandbox.readable import PACKAGE
from cutcard.sandbox.sandbox import Sandbox

Result = TypeVar("Result")

_TRUST = "CUTCARD_TRUST_RESULTS"
_GUARDS = {"read", "write", "network", "processes"}
_CAPS = Caps(memory=2048 * MB, threads=64, disk=256 * MB, log=4096)
_PATIENCE = Allowance(cpu=600, with_sleep=600)
_LONGEST_REPLY = 512 * MB
_gives = functools.cache(lambda function: get_type_hints(function)["return"])


class Confined:
    """Whatever `load` makes of the terms. Its process lasts as long as this does."""

    def __init__(self, load: Callable[[Terms], object], terms: Terms) -> None:
        files = [stored_files(each) for each in terms.plugins]
        sandbox = Sandbox(confined=os.environ.get(_TRUST) != "1")
        weakref.finalize(self, sandbox.close)
        is_unguarded = sandbox.confined and _GUARDS - {*sandbox.guards}
        if is_unguarded and not all(map(was_loaded_here, files)):
            raise ConfigError(worded("plugin_untrusted", variable=_TRUST))
        ours = tuple(each.path for each in os.scandir(PACKAGE))  # which players may not read
        with tempfile.TemporaryDirectory(prefix="cutcard-") as empty:
            main = f"{__name__}_process"
            launch = Launch(Path(empty), (), _CAPS, python=True, tools=ours, main=main)
            self._process = sandbox.start_apart(launch, sandbox.confined)
        weakref.finalize(self, self._process.close)
        self._conversation = Conversation(self._process, lambda: None, _LONGEST_REPLY)
        self._ask((load, terms, files), None, ConfigError)

    def call(self, function: Callable[..., Result], *arguments: object) -> Result:
        """Its annotation says what it may give. The caller must make that text safe to show."""
        return cast(Result, self._ask((function, arguments), _gives(function), RunnerError))

    def _ask(self, request: object, gives: Any, failure: type[Exception]) -> Any:
        line = base64.b64encode(pickle.dumps(request)) + b"\n"
        try:
            reply = json.loads(self._conversation.exchange(line, _PATIENCE))
            result, error, printed = _adapter(gives).validate_python(reply)
        except (Ended, LineTooLong, Overrun, ValueError, RecursionError):
            self._process.kill()
            raise failure("the plugin in these results stopped, or gave no proper answer") from None
        print(printable(printed), end="")
        if error is not None:
            raise failure(printable(error))
        return result


def stored_game(terms: Terms) -> Callable[..., Any]:
    """Calls a function with the game, and any further arguments. Only a plugin's is confined."""
    if terms.game_plugins:
        return Confined(game_of, replace(terms, plugins=tuple(terms.game_plugins))).call
    game = game_of(terms)
    return lambda function, *arguments: function(game, *arguments)


@functools.cache
def _adapter(gives: Any) -> TypeAdapter[Any]:
    """A reply has a result or else an error, and then what was printed."""
    return TypeAdapter(tuple[gives, None, str] | tuple[None, str, str])


@functools.cache
def installation() -> str:
    """Installing, upgrading or removing a package changes the time of the folder that holds it."""
    folders = filter(os.path.isdir, [*site.getsitepackages(), site.getusersitepackages()])
    times = [(folder, os.stat(folder).st_mtime_ns) for folder in folders]
    return repr([code_version(), sys.version, times])
