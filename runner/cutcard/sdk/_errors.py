"""Describe a player's exception in terms of its own files."""

from __future__ import annotations

import os
import traceback

_FRAMES_KEPT = 12
_TEXT_KEPT = 2000


def describe(error: BaseException, folder: str) -> dict[str, str]:
    """The protocol's `error` object, with only the frames that lie in `folder`."""
    prefix = folder + os.sep
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename.startswith(prefix)
    ]
    lines = traceback.format_list(frames[-_FRAMES_KEPT:])
    if isinstance(error, SyntaxError):  # its place is in the error, not in a frame
        lines += traceback.format_exception_only(error)[:-1]
    try:
        message = str(error)
    except Exception:
        message = "(its __str__ failed)"
    return {
        "type": type(error).__name__,
        "message": message.replace(prefix, "")[:_TEXT_KEPT],
        "traceback": "".join(line[:_TEXT_KEPT] for line in lines).replace(prefix, ""),
    }
