"""The few C calls that `os` does not offer."""

import ctypes
import os

_libc = ctypes.CDLL(None, use_errno=True)


def call(name: str, *arguments: int | bytes) -> int:
    # Several of these functions are variadic, so integers must be widened by hand.
    widened = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    result: int = getattr(_libc, name)(*widened)
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{name}: {os.strerror(number)}")
    return result


def prctl(option: int, first: int = 0, second: int | bytes = 0) -> None:
    call("prctl", option, first, second, 0, 0)


def forbid_new_privileges() -> None:
    prctl(38, 1)  # PR_SET_NO_NEW_PRIVS
