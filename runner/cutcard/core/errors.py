"""Whose error is it? The user's, ours, or a player's. Only the last is ever scored."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import StrEnum


class CutcardError(Exception):
    """An error whose message is complete as it stands, so that no traceback is needed."""


class ConfigError(CutcardError):
    """The command line or the league file is wrong. Raised before any match."""


class RunnerError(CutcardError):
    """The runner, the machine or a plugin failed."""


class FaultKind(StrEnum):
    LOAD = "load"
    EXCEPTION = "exception"
    INVALID_MOVE = "invalid_move"
    TIMEOUT = "timeout"
    EXIT = "exit"
    PROTOCOL = "protocol"
    RESOURCE = "resource"


class PlayerError(Exception):
    """A player did something that expels it. Only the referee catches this."""

    def __init__(self, kind: FaultKind, detail: str) -> None:
        super().__init__(detail)
        self.kind = kind
        self.detail = detail


@dataclass(frozen=True)
class Fault:
    """A player's error, placed in its match."""

    kind: FaultKind
    round: int  # 0 before play
    move: int  # how many questions the match had settled by then; -1 before play
    detail: str  # a sentence for the student, then any traceback


def cause_of(kind: str, detail: str) -> str:
    """A fault without its particulars, so that like ones can be counted together."""
    headline = re.sub(r", given .*(\}|\.\.\.),", "", detail.partition("\n")[0])
    if kind == FaultKind.INVALID_MOVE:
        headline = f"{headline.partition(' ')[0]} gave an answer that the rules forbid"
    headline = re.split(r"[:;]|, ", headline)[0]
    headline = re.sub(
        r"(used|ran) [\d.]+(?: .B of)? (memory|threads)", r"went over on \2", headline
    )
    return f"{kind}: {headline}"
