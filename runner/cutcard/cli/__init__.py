"""The command line: parse, call the library, print, and choose the exit status."""

import gc
import importlib
import io
import os
import sys
from types import ModuleType

from .parser import build_parser


def main(arguments: list[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a name must print on any console
            stream.reconfigure(errors="backslashreplace")
    options = build_parser().parse_args(arguments)
    # Imported only now, so that --help is instant.
    from cutcard.core.text import ConfigError, CutcardError, printable

    module, function = options.handler.split(".")
    try:
        status = getattr(_import_quickly(f"cutcard.cli.{module}"), function)(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("\ncutcard: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (CutcardError, OSError) as error:
        message = printable(str(error))
        print(f"cutcard:{chr(10) if chr(10) in message else ' '}{message}", file=sys.stderr)
        return 2 if isinstance(error, ConfigError) else 1
    return status or 0


def _import_quickly(name: str) -> ModuleType:
    """Modules last until we end, so the collector need not look through them, now or then."""
    if name in sys.modules or not gc.isenabled():
        return importlib.import_module(name)
    gc.disable()
    try:
        return importlib.import_module(name)
    finally:
        gc.freeze()
        gc.enable()
