"""The main loop of a Python player's process: the wire protocol on one side, a class on the other.

Its arguments are those of `load_player`. For a hosted game the first three are "", and the last
is the entry.
"""

import _thread
import errno
import io
import json
import operator
import os
import reprlib
import sys
import traceback
from collections.abc import Iterator
from importlib.machinery import EXTENSION_SUFFIXES
from json.encoder import encode_basestring_ascii
from typing import Any, NoReturn

from ._clock import Clock, Turns
from ._imports import IMPORT_RULES, ForbiddenImport, enforce_rules, standard_modules
from ._libraries import Seeder, end_child, expect_processes, expect_saved_files
from ._loader import LoadError, load_player
from ._notebook import expect_notebooks
from ._objects import Objects
from ._player import Binding
from ._values import AnswerError

BASE_FOLDER = ".cutcard"  # what we add to a player's folder goes here
HANDOUT_MODULES = f"{BASE_FOLDER}/handout.txt"  # their names

THREAD_STACK = 8 << 20  # fixed, or it would follow whatever `ulimit -s` the runner has
_FRAMES_KEPT = 12
_TEXT_KEPT = 2000
_ERRNOS = {errno.ENOMEM: "memory", errno.EFBIG: "disk", errno.EMFILE: "files"}
_ERRNOS |= dict.fromkeys((errno.EACCES, errno.EPERM, errno.ENOSYS), "refused")
_STARTERS = {"fork", "fork_exec", "_fork_exec", "posix_spawn"}  # the calls that start a process
_KINDS = {ForbiddenImport: "import", AnswerError: "answer", SystemExit: "exit"}
_decode = json.JSONDecoder().raw_decode


def main(arguments: list[str]) -> NoReturn:
    base_reference, _, _, *files = arguments
    requests, replies = take_pipes()
    folder, first = os.getcwd(), os.getpid()
    sys.path.insert(0, folder)
    sys.argv = files[:1]
    sys.breakpointhook = refuse_breakpoint
    _thread.stack_size(THREAD_STACK)

    def report(error: BaseException, number: int | None) -> bytes:
        reserve.clear()
        if os.getpid() != first:
            end_child(error)
        with standard_modules():
            described = describe(error, folder) | {"in": binding.doing if binding else ""}
        return json.dumps({"id": number, "error": described}).encode() + b"\n"

    def send_proposal(number: int, answer: object) -> None:
        write_all(replies, b'{"id":%d,"propose":%b}\n' % (number, encode(written(answer))))

    reserve = [bytes(1 << 20)]  # given up to leave room for reporting a MemoryError
    binding: Binding | Objects | None = None
    try:
        start = json.loads(requests.readline())
        Seeder().seed(start["seed"])
        expect_processes()
        expect_saved_files(folder)
        if os.path.exists(HANDOUT_MODULES):
            with open(HANDOUT_MODULES, encoding="utf-8") as file:
                forget_modules(set(file.read().split()))
        if os.path.exists(IMPORT_RULES):
            enforce_rules(folder)
        if base_reference:
            binding = Binding(*load_player(arguments, start["seat"]), start)
        else:
            expect_notebooks(files)
            binding = Objects(files[0], Clock(start["limits"]))
        hello = json.dumps(binding.start()).encode()
        handle, written, clock = binding.handle, binding.written, binding.clock
        messages = _messages(requests)
        if "on_timeout" in start:
            turns = Turns(messages, handle, send_proposal, clock)
            messages, handle = turns.messages, turns.handle
        clock.begin()
        write_all(replies, hello + b"\n")

        for message in messages:
            clock.ask(message.get("limit"))
            try:
                reply = b'{"id":%d,"answer":%b}\n' % (message["id"], encode(handle(message)))
            except BaseException as error:  # the league may forgive it, so we go on
                reply = report(error, message["id"])
            clock.lap()
            write_all(replies, reply)
    except BaseException as error:
        write_all(replies, report(error, None))
    os._exit(0)  # without waiting for the player's threads


def _messages(requests: io.BufferedReader) -> Iterator[Any]:
    for line in requests:
        message = _decode(line.decode())[0]
        if "call" in message:
            message["call"] = requests.read(message["call"])
        yield message


def take_pipes() -> tuple[io.BufferedReader, int]:
    """Move the protocol off stdin and stdout, where the player's own I/O would corrupt it."""
    requests, replies = os.dup(0), os.dup(1)
    with io.FileIO(os.devnull) as empty:
        os.dup2(empty.fileno(), 0)
    os.dup2(2, 1)
    return io.BufferedReader(io.FileIO(requests)), replies


def forget_modules(names: set[str]) -> None:
    """A course may have its own `random` or `queue`, which we have imported already."""
    for name in [name for name in sys.modules if name.partition(".")[0] in names]:
        del sys.modules[name]


def write_all(descriptor: int, data: bytes) -> None:
    while data:
        data = data[os.write(descriptor, data) :]


def encode(answer: object) -> bytes:
    if answer is True or answer is False:
        return b"true" if answer else b"false"
    if type(answer) is int and answer.bit_length() < 64:
        return b"%d" % answer
    if type(answer) is str:
        return encode_basestring_ascii(answer).encode()
    try:
        return json.dumps(answer, default=_plain).encode()
    except (TypeError, ValueError, RecursionError):
        return json.dumps(f"<a {type(answer).__name__} that JSON cannot hold>").encode()


def _plain(value: Any) -> object:
    """The JSON form of NumPy's values or a Card. Anything else is described, and so is invalid."""
    if type(value).__module__ == "numpy" and hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "__index__"):
        return operator.index(value)
    if type(value).__module__ == "cutcard.sdk._cards":
        return str(value)
    return f"<{type(value).__name__} {reprlib.repr(value)}>"


class BreakpointError(BaseException):
    """Not an Exception, which the player might catch and ignore."""


def refuse_breakpoint(*_: object, **__: object) -> None:
    raise BreakpointError


def describe(error: BaseException, folder: str) -> dict[str, str]:
    """The protocol's `error` object, with only the frames that lie in `folder`."""
    prefix = folder + os.sep
    stack = traceback.extract_tb(error.__traceback__)
    frames = [frame for frame in stack if frame.filename.startswith(prefix)]
    lines = traceback.format_list(frames[-_FRAMES_KEPT:])
    if isinstance(error, SyntaxError):  # its place is in the error, not in a frame
        lines += traceback.format_exception_only(error)[:-1]
    try:
        message = str(error)
    except Exception:
        message = "(its __str__ failed)"
    return {
        "type": type(error).__name__,
        "classes": " ".join(each.__name__ for each in type(error).__mro__)[:_TEXT_KEPT],
        "message": message.replace(prefix, "")[:_TEXT_KEPT],
        "traceback": "".join(line[:_TEXT_KEPT] for line in lines).replace(prefix, ""),
        "about": _about(error, prefix),
    }


def _about(error: BaseException, prefix: str) -> str:
    """Whether the error, or one that led to it, is the doing of a limit or of the loader."""
    if isinstance(error, LoadError):
        return "several_players" if error.several else "no_player"
    for kind, about in _KINDS.items():
        if isinstance(error, kind):
            return about
    if isinstance(error, BreakpointError) or type(error).__module__ == "bdb":
        return "debugger"
    for _ in range(_FRAMES_KEPT):
        if limit := _limit_behind(error, prefix):
            return limit
        # An error that was handled, and only preceded this one, is not its cause.
        causes = [x for x in (error.__cause__, *error.args) if isinstance(x, BaseException)]
        if not causes:
            break
        error = causes[0]
    return ""


def _limit_behind(error: BaseException, prefix: str) -> str:
    if isinstance(error, MemoryError):
        return "memory"
    last = [frame for frame, _ in traceback.walk_tb(error.__traceback__)][-1:]
    if isinstance(error, OSError):
        if error.errno == errno.EPERM and last and _STARTERS.intersection(last[0].f_code.co_names):
            return "processes"
        is_lookup = type(error).__name__ == "gaierror"  # without the cost of importing `socket`
        return "refused" if is_lookup else _ERRNOS.get(error.errno or 0, "")
    if isinstance(error, ImportError) and error.path and not error.path.startswith(prefix):
        # An installed library that is there, but for which there was no room.
        unmapped = error.path.endswith(tuple(EXTENSION_SUFFIXES)) and error.name not in sys.modules
        return "memory" if unmapped else ""
    if isinstance(error, RuntimeError):
        threading = sys.modules.get("threading")  # importing it here would slow every fork
        if last and threading and last[0].f_code is threading.Thread.start.__code__:
            return "" if last[0].f_locals["self"].ident else "threads"  # or it was started twice
    return ""
